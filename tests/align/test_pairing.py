import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termsteady.align.pairing import Bead, pair
from termsteady.document import Segment
from termsteady.errors import TermsteadyError
from termsteady.languages import language

STORY = """\
The ferry left the harbour at six in the morning.|Die Fähre verließ den Hafen um sechs Uhr morgens.|渡轮早上六点离开了港口。
Nobody waved.|Niemand winkte.|没有人挥手。
Mira stood on deck with a suitcase that had belonged to her grandmother, and watched the town disappear in the fog.|Mira stand mit einem Koffer, der ihrer Großmutter gehört hatte, an Deck und sah die Stadt im Nebel verschwinden.|米拉提着祖母留下的箱子站在甲板上，看着小镇消失在雾中。
Do you want some coffee?|Möchten Sie Kaffee?|你想喝咖啡吗？
The captain was an old man with a white beard and a wooden pipe.|Der Kapitän war ein alter Mann mit weißem Bart und einer Holzpfeife.|船长是个留着白胡子、叼着木烟斗的老人。
She shook her head.|Sie schüttelte den Kopf.|她摇了摇头。
The island had 214 inhabitants, one school, two churches and no doctor since the last winter.|Die Insel hatte 214 Einwohner, eine Schule, zwei Kirchen und seit dem letzten Winter keinen Arzt.|岛上有214名居民、一所学校和两座教堂，从去年冬天起就没有医生了。
A boy was waiting for her with a red bicycle.|Ein Junge wartete mit einem roten Fahrrad auf sie.|一个男孩推着红色的自行车在等她。
It began to rain.|Es begann zu regnen.|天开始下雨了。
Her house stood at the end of a narrow road, between a potato field and the ruins of a mill.|Ihr Haus stand am Ende einer schmalen Straße, zwischen einem Kartoffelfeld und der Ruine einer Mühle.|她的房子在一条窄路的尽头，夹在土豆田和磨坊的废墟之间。
The key was under a stone.|Der Schlüssel lag unter einem Stein.|钥匙在一块石头下面。
In the kitchen she found bread, cheese and a letter from the mayor.|In der Küche fand sie Brot, Käse und einen Brief des Bürgermeisters.|她在厨房里找到了面包、奶酪和一封市长的信。
She slept badly.|Sie schlief schlecht.|她睡得不好。
Her first patient was a fisherman who had broken his arm three weeks earlier and had told nobody, not even his wife.|Ihr erster Patient war ein Fischer, der sich drei Wochen zuvor den Arm gebrochen und es niemandem gesagt hatte, nicht einmal seiner Frau.|她的第一个病人是个渔夫，他三个星期前摔断了胳膊，却没有告诉任何人，连妻子也不知道。
Why did you not come sooner?|Warum sind Sie nicht früher gekommen?|你为什么不早点来？
He paid with a basket of eggs.|Er bezahlte mit einem Korb Eier.|他用一篮鸡蛋付了钱。
In November a storm destroyed the roof of the school, and the children had their lessons in the church.|Im November zerstörte ein Sturm das Dach der Schule, und die Kinder hatten ihren Unterricht in der Kirche.|十一月，一场暴风雨毁坏了学校的屋顶，孩子们只好在教堂里上课。
The telephone was dead.|Das Telefon war tot.|电话打不通了。
For nine days no ship could reach the island.|Neun Tage lang konnte kein Schiff die Insel erreichen.|整整九天没有船能到达岛上。
Then the teacher got a high fever, and the medicine in the cupboard was almost used up.|Dann bekam die Lehrerin hohes Fieber, und die Medizin im Schrank war fast aufgebraucht.|后来老师发了高烧，而柜子里的药几乎用完了。
Mira sat by the bed all night.|Mira saß die ganze Nacht am Bett.|米拉整夜坐在床边。
A dog barked.|Ein Hund bellte.|一只狗叫了起来。
At dawn she saw a small light far out on the sea, which slowly came closer and grew brighter.|Im Morgengrauen sah sie weit draußen auf dem Meer ein kleines Licht, das langsam näher kam und heller wurde.|黎明时她看见远处的海上有一点灯光，慢慢地靠近，越来越亮。
In spring she planted an apple tree in the garden.|Im Frühling pflanzte sie im Garten einen Apfelbaum.|春天她在花园里种了一棵苹果树。"""  # noqa: E501
EN, DE, ZH = map(list, zip(*(line.split("|") for line in STORY.splitlines()), strict=True))
NEXT_CHAPTER = [
    "Im zweiten Jahr kaufte Mira ein eigenes Boot.",
    "Der Kapitän zeigte ihr, wie man die Knoten bindet und die Sterne liest.",
    "Ihre Schwester schrieb, dass der Vater das Geschäft verkaufen wolle.",
    "Sie antwortete nicht.",
    "Im August kamen Touristen, die alles fotografierten und sich über die Preise beschwerten.",
    "Einer von ihnen, ein Maler aus Wien, mietete das Zimmer über der Bäckerei.",
    "Er blieb länger als die anderen.",
    "Beim Erntefest tanzten sie, bis die Musiker ihre Geigen einpackten.",
]
FLOOD = [
    "Heavy rain flooded the centre of Aldern on Monday, and 300 people had to leave their homes.",
    "The fire brigade worked through the night to pump water out of the hospital's cellar.",
    "Schools will stay closed until Friday, the mayor said.",
    "Insurers expect damage of at least four million euros.",
    "It was the third flood in the town in ten years.",
]
OTHER_FLOOD = [
    "Nach dem Hochwasser im Süden streiten die Parteien über den Bau neuer Deiche.",
    "Die Umweltministerin will den Flüssen mehr Platz geben, doch die Bauern fürchten um ihre Felder.",
    "Viele Straßen und zwei Bahnstrecken sind noch immer gesperrt.",
    "Der Wetterdienst sagt für das Wochenende weiteren Regen voraus.",
    "Freiwillige sammeln Kleidung und Möbel für die betroffenen Familien.",
]


class Counting:
    """The real encoder, and how many words it was given."""

    def __init__(self, encoder):
        self.encoder, self.cache, self.words = encoder, encoder.cache, 0

    def encode(self, segments, joined=False):
        segments = list(segments)
        self.words += sum(map(len, segments))
        return self.encoder.encode(segments, joined)


def paired(encoder, source, target, to="de", parts=None):
    x, y = ([Segment(s) if isinstance(s, str) else s for s in side] for side in (source, target))
    return pair(x, y, language("en"), language(to), encoder, parts)


def diagonal(count, source=0, target=0):
    return [Bead((source + k,), (target + k,)) for k in range(count)]


def cues(texts, start=0.0, rate=1.0):
    """Cues that follow each other closely, each as long as its English line takes to say."""
    result = []
    for text, spoken in zip(texts, EN, strict=False):
        end = start + rate * (1 + len(spoken) / 20)
        result.append(Segment(text, time=(start, end - 0.1)))
        start = end
    return result


def long_text(lines):
    order = random.Random(lines).choices(range(len(EN)), k=lines)
    return [EN[k] for k in order], [DE[k] for k in order]


@pytest.mark.parametrize(("target", "to"), [(DE, "de"), (ZH, "zh")])
def test_a_merge_a_drop_and_two_splits_leave_the_counts_equal_and_are_found(encoder, target, to):
    halves = [[line[: len(line) // 2], line[len(line) // 2 :]] for line in target]
    changed = [*target[:3], f"{target[3]} {target[4]}", target[5], *target[7:13], *halves[13]]
    changed += [*target[14:16], *halves[16], *target[17:]]
    assert len(changed) == len(EN)
    assert paired(encoder, EN, changed, to) == [
        *diagonal(3),
        *[Bead((3, 4), (3,)), Bead((5,), (4,)), Bead((6,), ()), *diagonal(6, 7, 5)],
        *[Bead((13,), (11, 12)), *diagonal(2, 14, 13), Bead((16,), (15, 16)), *diagonal(7, 17, 17)],
    ]


def test_matching_lines_are_not_encoded_but_a_shift_among_them_is_found(encoder):
    source, target = long_text(1500)
    source[700:705], target[700:705] = EN[6:11], [f"{DE[6]} {DE[7]}", DE[8], *DE[9].split(", "), DE[10]]
    counting = Counting(encoder)
    assert paired(counting, source, target) == [
        *diagonal(700),
        *[Bead((700, 701), (700,)), Bead((702,), (701,)), Bead((703,), (702, 703))],
        *diagonal(796, 704, 704),
    ]
    assert 0 < counting.words < 0.05 * len(" ".join(source + target).split())


def test_lines_of_one_length_are_not_taken_on_trust(encoder):
    source, target = [f"{line:.<140}" for line in EN], [f"{line:.<140}" for line in DE]
    beads = paired(encoder, source[:-1], target[1:])
    assert set(diagonal(20, 3, 2)) <= set(beads)


def test_empty_lines_refusals_loops_and_cut_lines_keep_their_places(encoder):
    target = list(DE)
    target[4], target[9], target[13] = " ", "Sorry, I cannot help with that.", DE[13][:35]
    target[17] = "Ja, " * 80
    assert paired(encoder, EN, target) == [*diagonal(4), Bead((4,), ()), *diagonal(19, 5, 5)]


def test_front_matter_and_a_long_missing_chapter_are_gaps(encoder):
    chapter = random.Random(0).choices(FLOOD, k=300)
    assert paired(encoder, EN[:12] + chapter + EN[12:], NEXT_CHAPTER + DE) == [
        *(Bead((), (j,)) for j in range(8)),
        *diagonal(12, 0, 8),
        *(Bead((i,), ()) for i in range(12, 312)),
        *diagonal(12, 312, 20),
    ]


def test_a_paragraph_a_line_against_a_sentence_a_line(encoder):
    groups = [tuple(range(a, b)) for a, b in [(0, 6), (6, 7), (7, 21), (21, 24)]]
    english, chinese = ([" ".join(text[k] for k in group) for group in groups] for text in (EN, ZH))
    assert paired(encoder, english, ZH, "zh") == [Bead((k,), group) for k, group in enumerate(groups)]
    assert paired(encoder, EN, chinese, "zh") == [Bead(group, (k,)) for k, group in enumerate(groups)]


@pytest.mark.parametrize("count", range(1, 6))
def test_a_few_names_or_short_lines(encoder, count):
    names = (
        ["Mira", "Tolven", "Ida Brandt", "Oskar", "Mira"],
        ["米拉", "托尔文", "伊达·布兰特", "奥斯卡", "米娜"],
    )
    assert paired(encoder, names[0][:count], names[1][:count], "zh") == diagonal(count)
    assert paired(encoder, EN[:count], ZH[:count], "zh") == diagonal(count)


def test_a_text_with_itself_and_with_nothing(encoder):
    assert paired(encoder, ["", *EN], EN, "en") == diagonal(24, 1, 0)
    assert paired(encoder, EN[:2], ["", ""]) == [Bead((0,), ()), Bead((1,), ())]
    assert paired(encoder, [], []) == []


def test_one_line_of_a_megabyte_is_only_sampled(encoder):
    source, target = (" ".join(side) for side in long_text(20_000))
    counting = Counting(encoder)
    assert len(source) > 1e6
    assert paired(counting, [source], [target]) == diagonal(1)
    assert counting.words < 5000


def test_a_translation_that_repeats_itself_is_not_refused(encoder):
    assert paired(encoder, [f"{EN[8]} " * 5000], [f"{DE[8]} " * 5000]) == diagonal(1)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (EN, NEXT_CHAPTER),
        (EN[:8], NEXT_CHAPTER),
        (EN[:12], DE[12:]),
        (FLOOD, OTHER_FLOOD),
        ([" ".join(EN)], [" ".join(NEXT_CHAPTER)]),
        (cues(EN[:8]), cues(NEXT_CHAPTER)),
        (long_text(100)[0], random.Random(1).choices(NEXT_CHAPTER + OTHER_FLOOD, k=100)),
    ],
)
def test_other_texts_are_refused(encoder, source, target):
    with pytest.raises(TermsteadyError, match="not seem to be translations"):
        paired(encoder, source, target)


def test_merged_split_and_missing_cues(encoder):
    german = cues(DE)
    start, end = german[9].time
    first, second = DE[9].split(", ")
    german[9:10] = [Segment(first, time=(start, start + 2)), Segment(second, time=(start + 2, end))]
    german[1:5] = [Segment(f"{DE[1]} {DE[2]}", time=(german[1].time[0], german[2].time[1])), german[4]]
    assert paired(encoder, cues(EN), german) == [
        *[Bead((0,), (0,)), Bead((1, 2), (1,)), Bead((3,), ()), *diagonal(5, 4, 2)],
        *[Bead((9,), (7, 8)), *diagonal(14, 10, 9)],
    ]


def test_time_decides_where_the_text_cannot(encoder):
    source = [Segment("Mira!", time=(2.0 * k, 2.0 * k + 1)) for k in range(4)]
    for dropped in range(4):
        beads = paired(encoder, source, [cue for k, cue in enumerate(source) if k != dropped])
        assert [bead for bead in beads if bead.is_gap] == [Bead((dropped,), ())]


def test_cues_out_of_order_and_on_screen_together(encoder):
    english, german = cues(EN), cues(DE)
    for side in (english, german):
        side[5] = Segment(side[5].text, time=side[4].time)
        side[8] = Segment(side[8].text, time=(side[7].time[0] + 1, side[10].time[1]))
    order = [*range(12, 24), *range(12)]
    beads = paired(encoder, english, [german[k] for k in order])
    assert beads == [Bead((k,), (order.index(k),)) for k in range(24)]


@pytest.mark.parametrize(("start", "rate"), [(0.8, 1), (2.5, 1), (600, 1), (0, 25 / 23.976), (0, 0.8)])
def test_shifted_cues_and_another_frame_rate(encoder, start, rate):
    assert paired(encoder, cues(EN), cues(DE, start, rate)) == diagonal(24)


@pytest.mark.parametrize("count", [3, 6, 24])
def test_evenly_spaced_cues_that_are_late_by_exactly_one(encoder, count):
    english = [Segment(text, time=(3.0 * k, 3.0 * k + 2)) for k, text in enumerate(EN[:count])]
    german = [Segment(text, time=(3.0 * k, 3.0 * k + 2)) for k, text in enumerate(DE[:count], 1)]
    assert paired(encoder, english, german) == diagonal(count)


def test_text_that_slid_along_unchanged_timings(encoder):
    german = cues([*DE[:6], f"{DE[6]} {DE[7]}", *DE[8:]])
    assert paired(encoder, cues(EN), german) == [*diagonal(6), Bead((6, 7), (6,)), *diagonal(16, 8, 7)]


def test_times_restart_in_each_file_and_an_episode_may_be_missing(encoder):
    english = cues(EN[:8]) + cues(EN[8:16], rate=1.7) + cues(EN[16:], start=40)
    german = cues(DE[:8]) + cues(DE[16:], start=40)
    parts = [range(8), range(8, 16), range(16, 24)], [range(8), range(8, 16)]
    assert paired(encoder, english, german, parts=parts) == [
        *diagonal(8),
        *(Bead((i,), ()) for i in range(8, 16)),
        *diagonal(8, 16, 8),
    ]


ODD = st.sampled_from(["", " ", "\ufffc", "…", "\u200b", "1", "🙂", "a\nb", "x" * 500, "。" * 300])
CHANGES = st.lists(st.tuples(st.integers(0, 23), st.lists(ODD | st.sampled_from(DE), max_size=2)), max_size=4)


@settings(max_examples=30)
@given(changes=CHANGES, timed=st.booleans(), count=st.integers(20, 24))
def test_every_segment_with_text_is_in_one_bead_and_in_order(encoder, changes, timed, count):
    source, target = ["", *EN[:count]], DE[:count]
    for place, lines in changes:
        target[place : place + 1] = lines
    x, y = (
        [Segment(text, time=(k, k + 1.0) if timed else None) for k, text in enumerate(side)]
        for side in (source, target)
    )
    beads = paired(encoder, x, y)
    assert Bead((), ()) not in beads
    for texts, side in zip((source, target), zip(*beads, strict=True), strict=True):
        assert [k for group in side for k in group] == [k for k, text in enumerate(texts) if text.strip()]
