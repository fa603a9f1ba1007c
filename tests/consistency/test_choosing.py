"""What is drift and what is not, end to end with the real encoder and the shipped coefficients."""

import pytest

NORA = """
    Nora opened the shop at eight. | 诺拉八点开了店门。
    The baker waved to Nora. | 面包师向诺拉挥手。
    Nora counted the coins twice. | 诺拉把硬币数了两遍。
"""
MIRA = """
    米拉打开了窗户。 | Mira opened the window.
    老师把书递给米拉。 | The teacher handed the book to Mira.
    那天晚上米拉没有睡觉。 | That night Mira did not sleep.
"""
TORVIN = """
    Torvin lived by the river. | Торвин жил у реки.
    Yesterday Torvin sold his boat. | Вчера Торвин продал свою лодку.
    Nobody saw Torvin again. | Больше никто не видел Торвина.
"""


@pytest.mark.parametrize(
    ("languages", "context", "row", "expected"),
    [
        ("en-zh", NORA, "Then Nora left. | 然后诺娜走了。", "然后诺拉走了。"),
        ("en-zh", NORA, "Then Nora left. | 然后 Nora 走了。", "然后诺拉走了。"),
        ("zh-en", MIRA, "🙂𠮷米拉跑了。 | 🙂𠮷 Mirra ran.", "🙂𠮷 Mira ran."),
        ("zh-en", MIRA, "这是米拉的猫。 | This is Myra’s cat.", "This is Mira’s cat."),
        (
            "zh-en",
            MIRA,
            "他在车站等米拉。 | He waited for 米拉 at the station.",
            "He waited for Mira at the station.",
        ),
        (
            "zh-en",
            MIRA,
            "医生问米拉哪里疼。 | The doctor asked Gwendolyn where it hurt.",
            "The doctor asked Mira where it hurt.",
        ),
        ("zh-en", MIRA, "“米拉，快回来！” | “MILA, COME BACK NOW!”", "“MIRA, COME BACK NOW!”"),
        ("en-ru", TORVIN, "I spoke with Torvin. | Я говорил с Торвеном.", "Я говорил с Торвином."),
    ],
)
def test_a_variant_becomes_the_usual_rendering(run, languages, context, row, expected):
    result = run(languages, context + row)
    assert result.repaired == [segment.text for segment in result.target[:-1]] + [expected]


@pytest.mark.parametrize(
    ("languages", "rows", "expected"),
    [
        (
            "ja-en",
            """千春は駅まで走った。 | Chiharu ran to the station.
            母は千春に手紙を書いた。 | Mother wrote Chiharu a letter.
            その夜、千春は泣いた。 | That night, Chiharo cried.""",
            "That night, Chiharu cried.",
        ),
        (
            "en-ja",
            """Torvin lived by the river. | トルヴィンは川のそばに住んでいた。
            Yesterday Torvin sold his boat. | 昨日、トルヴィンは船を売った。
            Nobody saw Torvin again. | 誰も二度とトーヴィンを見なかった。""",
            "誰も二度とトルヴィンを見なかった。",
        ),
        (
            "ru-de",
            """Вчера Торвин продал лодку. | Gestern verkaufte Torwin das Boot.
            Никто не видел Торвина. | Niemand sah Torwin.
            Дом Торвина стоял пустой. | Torvins Haus stand leer.""",
            "Torwins Haus stand leer.",
        ),
        (
            "zh-fr",
            """伊尔玛打开了窗户。 | Irma a ouvert la fenêtre.
            老师看着伊尔玛。 | Le professeur regarde Irma.
            这是伊尔玛的猫。 | C'est le chat de Yirma.""",
            "C'est le chat d'Irma.",
        ),
        (
            "zh-es",
            """伊尔玛打开了窗户。 | Irma abrió la ventana.
            老师看着伊尔玛。 | El profesor mira a Irma.
            彼得和伊尔玛走了。 | Pedro y Yirma se fueron.""",
            "Pedro e Irma se fueron.",
        ),
        (
            "zh-it",
            """米拉打开了窗户。 | Mira ha aperto la finestra.
            老师看着米拉。 | Il maestro guarda Mira.
            这是米拉的猫。 | Questo è il gatto di Myra.""",
            "Questo è il gatto di Mira.",
        ),
    ],
)
def test_other_languages_keep_their_grammar(run, languages, rows, expected):
    assert run(languages, rows).repaired[-1] == expected


@pytest.mark.parametrize(
    ("languages", "rows"),
    [
        pytest.param(
            "en-zh",
            """Marlow sat on the deck. | 马洛坐在甲板上。
            The captain called Marlow. | 船长叫了马洛。
            At last Marlow spoke. | 马洛终于开口了。
            Then Marlin came aboard. | 然后马林上了船。
            Nobody trusted Tamalin. | 没有人相信塔马林。""",
            id="lookalike source names",
        ),
        pytest.param(
            "zh-en",
            """马林坐在甲板上。 | Marlin sat on the deck.
            船长叫了马林。 | The captain called Marlin.
            马林终于开口了。 | At last Marlin spoke.
            没有人相信塔马林。 | Nobody trusted Tamalin.""",
            id="a name inside another name",
        ),
        pytest.param(
            "ru-en",
            """Вчера Иванов продал лодку. | Yesterday Ivanov sold the boat.
            Потом Иванов уехал. | Then Ivanov left.
            Но Иванова осталась дома. | But Ivanova stayed at home.""",
            id="his wife",
        ),
        pytest.param(
            "zh-en",
            """琼斯打开了窗户。 | Jones opened the window.
            老师把书递给琼斯。 | The teacher handed the book to Jones.
            那天晚上琼斯没有睡觉。 | That night Jones did not sleep.
            村里有很多琼斯。 | The village has many Joneses.""",
            id="a plural in -es",
        ),
        pytest.param(
            "zh-en",
            """他研究马克思主义。 | He studies Marxism.
            这本书批评马克思主义。 | The book criticises Marxism.
            她不懂马克思主义。 | She does not understand Marxism.
            马克思主义不同意。 | The Marxists disagree.""",
            id="another word from the same root",
        ),
        pytest.param("zh-en", MIRA + "米拉笑了。 | She laughed.", id="a pronoun"),
        pytest.param("zh-en", MIRA + "米拉笑了。 | The girl laughed.", id="a description"),
        pytest.param("zh-en", MIRA + "米拉笑了。 | Miss Mira laughed.", id="a form of address"),
        pytest.param(
            "zh-en",
            """世界卫生组织发表了报告。 | The World Health Organization published a report.
            各国感谢世界卫生组织。 | Countries thanked the World Health Organization.
            世界卫生组织没有回答。 | The WHO did not answer.""",
            id="an abbreviation",
        ),
        pytest.param(
            "zh-en",
            """他去了伊朗。 | He went to Iran.
            伊朗很大。 | Iran is large.
            伊朗政府拒绝了。 | The Iranian government refused.""",
            id="an adjective",
        ),
        pytest.param(
            "zh-en",
            """政府提高了税收。 | The government raised taxes.
            人们不信任政府。 | People do not trust the government.
            新政府很年轻。 | The new administration is young.""",
            id="ordinary words",
        ),
        pytest.param(
            "en-zh",
            """She works at the bank. | 她在银行工作。
            The bank lent him money. | 银行借给他钱。
            We sat on the bank of the river. | 我们坐在河岸上。""",
            id="two senses",
        ),
        pytest.param(
            "en-de",
            """Open the valve slowly. | Öffnen Sie das Ventil langsam.
            Check the seal of the valve. | Prüfen Sie die Dichtung des Ventils.
            We work with valves. | Wir arbeiten mit Ventilen.""",
            id="inflected forms",
        ),
    ],
)
def test_good_variation_is_not_even_reported(run, languages, rows):
    assert run(languages, rows).findings == []


def test_a_surname_agrees_with_its_full_name_and_is_not_expanded(run):
    result = run(
        "en-zh",
        """Ida Brandt was a doctor. | 伊达·布兰特是一名医生。
        Everyone knew Ida Brandt. | 每个人都认识伊达·布兰特。
        In May Ida Brandt retired. | 五月，伊达·布兰特退休了。
        Later Brandt wrote a book. | 后来勃兰特写了一本书。""",
    )
    assert result.repaired[-1] == "后来布兰特写了一本书。"
    assert len(result.edits) == 1


def test_a_translated_name_beats_an_untranslated_majority(run):
    result = run("en-zh", NORA.replace("诺拉", "Nora") + "Then Nora left. | 然后诺拉走了。")
    assert result.repaired[:3] == [row.split(" | ")[1] for row in NORA.strip().splitlines()]


def test_a_tie_between_two_spellings_is_settled(run):
    result = run(
        "zh-en", "托尔文卖掉了船。 | Torvin sold the boat.\n没有人再见过托尔文。 | Nobody saw Torven again."
    )
    assert len(result.edits) == 1
    assert ("Torvin" in " ".join(result.repaired)) != ("Torven" in " ".join(result.repaired))


def test_a_replacement_follows_the_documents_script(run):
    result = run(
        "en-zh",
        """Then Landon opened the door. | 然后兰登打开了门。
        Everyone knew Landon. | 每個人都認識蘭登，這個鎮上沒有誰不認識。
        They said that Landon was a doctor. | 他们说兰登是医生。
        Later Landon wrote a book about it. | 後來藍頓寫了一本關於這件事的書，賣得很遠。
        The weather was warm, and the train was late again. | 天氣很溫暖，火車又誤點了，這讓大家覺得無奈。""",
    )
    assert result.repaired[3].startswith("後來蘭登寫")


def test_a_name_is_found_whole_where_the_splitter_glues_it_to_a_verb(run):
    result = run(
        "zh-en",
        """陆青去了码头。 | Lu Qing went to the pier.
        大家都在等陆青。 | Everyone was waiting for Lu Qing.
        陆青说天要下雨。 | Lu Ching said it would rain.""",
    )
    assert [(finding.term, finding.choice) for finding in result.findings] == [("陆青", "Lu Qing")]


@pytest.mark.parametrize(
    ("languages", "rows"),
    [
        pytest.param(
            "de-en",
            """Gestern kam Herr Wiesenthurn zu spät. | Yesterday Mr Wiesenturm came late.
            Niemand wartete auf Wiesenthurn. | Nobody waited for Wiesenthorn.""",
            id="two misspellings of a name that could be copied",
        ),
        pytest.param(
            "en-zh",
            """The harvest was late this year. | 今年的收成很晚。
            Rain spoiled the harvest. | 雨水毁了收成。
            A good harvest feeds the village. | 好收成能养活全村。
            They talked about the harvest. | 他们谈起了收成。
            She sang a song called "Harvest". | 她唱了一首叫“Harvest”的歌。""",
            id="an ordinary word as a title",
        ),
    ],
)
def test_a_doubtful_change_is_reported_and_not_made(run, languages, rows):
    result = run(languages, rows)
    assert (len(result.findings), result.edits) == (1, [])


def test_two_people_who_read_alike_stay_apart_and_get_a_note(run, tmp_path):
    result = run(
        "zh-en",
        """陆青是一名医生。 | Lu Qing is a doctor.
        大家都在等陆青。 | Everyone was waiting for Lu Qing.
        路清是一名老师。 | Lu Qing is a teacher.
        学生们喜欢路清。 | The students like Lu Qing.""",
        report=tmp_path / "page.html",
    )
    assert {finding.term for finding in result.steady} >= {"陆青", "路清"}
    assert [note.kind for note in result.notes] == ["collision"]
    assert not result.edits


def test_an_omitted_sentence_is_reported_and_links_to_nothing(run):
    result = run(
        "zh-en",
        """沈舟坐在桌边。 | Shen Zhou sat at the table.
        有人在叫沈舟。 | Someone was calling Shen Zhou.
        门开了。沈舟没动。 | The door opened.""",
    )
    assert not result.findings
    assert [(note.kind, "沈舟没动" in note.message) for note in result.notes] == [("omitted", True)]


def test_a_loop_is_flagged_and_does_not_vote(run):
    loop = "米拉，好。 | " + "Mila " * 80
    result = run("zh-en", MIRA.replace("Mira did", "Mila did") + loop)
    assert [(edit.segment, edit.replacement) for edit in result.edits] == [(2, "Mira")]
    assert [note.kind for note in result.notes] == ["looping"]


def test_a_variant_at_the_end_of_a_very_long_segment_is_found(run):
    source = "".join(f"第{n}天，村里来了{n + 3}个商人，他们卖了{2 * n}袋米。" for n in range(1, 71))
    target = " ".join(
        f"On day {n}, {n + 3} merchants came to the village and sold {2 * n} bags of rice."
        for n in range(1, 71)
    )
    result = run("zh-en", f"{MIRA}{source}最后米拉走了。 | {target} At last Mirra left.")
    assert result.repaired[-1] == f"{target} At last Mira left."


def test_offsets_count_code_points(run):
    (edit,) = run("zh-en", MIRA + "🙂𠮷米拉跑了。 | 🙂𠮷 Mirra ran.").edits
    assert (edit.segment, edit.start, edit.end) == (3, 3, 8)


def test_thresholds_move_between_editing_reporting_and_silence(run):
    rows = NORA + "Then Nora left. | 然后诺娜走了。"
    reported = run("en-zh", rows, edit_above=1)
    assert (len(reported.findings), reported.edits) == (1, [])
    assert run("en-zh", rows, edit_above=1, report_above=1).findings == []


def test_documents_are_judged_apart(run, tmp_path):
    (tmp_path / "docs").write_text("a\na\na\nb\n")
    assert not run("en-zh", NORA + "Then Nora left. | 然后诺娜走了。", docs=tmp_path / "docs").edits
