import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn import functional

from termsteady.neural.models import products
from termsteady.neural.models.ema import DampedEMA
from termsteady.neural.models.layout import Side
from termsteady.neural.models.network import Network, sinusoids
from termsteady.neural.models.sublayer import Dropout
from termsteady.neural.settings import Design
from termsteady.neural.tokens import Tokens
from termsteady.neural.training.loss import cross_entropy

CPU = torch.device("cpu")
seeds = st.integers(0, 10_000)
few = settings(max_examples=12)


@torch.no_grad()
def full_pass(network, pairs):
    source, target = (Side.of(side, CPU) for side in zip(*pairs, strict=True))
    return network(source, target).split([len(target.ids) for _, target in pairs])


def assert_close(one, other):
    torch.testing.assert_close(one, other, atol=2e-4, rtol=1e-3)


@few
@given(seed=seeds, stride=st.integers(1, 5))
@torch.no_grad()
def test_cached_decoding_equals_the_full_pass(network, made, seed, stride):
    """With two hypotheses for each instance, which swap places at every step, and instances that drop out."""
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, 4, 3)
    sources = [made.instance(rng, count) for count in counts]
    targets = [[made.instance(rng, count) for _ in range(2)] for count in counts]
    expected = [full_pass(network, [(x, y) for y in ys]) for x, ys in zip(sources, targets, strict=True)]

    state, active = network.start(Side.of(sources, CPU)), [0, 1, 2]
    for turn, start in enumerate(range(0, 99, stride)):
        kept = [row for row, i in enumerate(active) if min(len(y.ids) for y in targets[i]) >= start + stride]
        if not (active := [active[row] for row in kept]):
            break
        rows = [(i, (side + turn) % 2) for i in active for side in range(2)]
        parents = [2 * row + 1 - side if turn else row for row in kept for side in range(2)]
        ids = torch.tensor(np.array([targets[i][k].ids[start : start + stride] for i, k in rows])).long()
        states, state = network.extend(state, ids, torch.tensor(parents), torch.tensor(kept))
        assert_close(states, torch.stack([expected[i][k][start : start + stride] for i, k in rows]))


@few
@given(seed=seeds, order=st.permutations(range(3)))
def test_padding_and_batch_order_change_nothing(network, made, seed, order):
    pairs = made.pairs(seed)
    for index, together in zip(order, full_pass(network, [pairs[index] for index in order]), strict=True):
        assert_close(together, full_pass(network, [pairs[index]])[0])


def test_attention_by_bands_of_length_changes_nothing(network, made, monkeypatch):
    pairs = made.pairs(0, count=8)
    whole = full_pass(network, pairs)
    monkeypatch.setattr("termsteady.neural.models.layout._BAND_CELLS", 0)
    rows = Side.of([source for source, _ in pairs], CPU).sentences
    assert len([*rows.banded(rows)[0].padded(torch.zeros(rows.lengths.sum(), 1))]) > 1
    assert_close(full_pass(network, pairs), whole)


@few
@given(seed=seeds, changed=st.sampled_from(["source", "target"]))
def test_only_global_attention_sees_other_sentences(made, seed, changed):
    rng = np.random.default_rng(seed)
    rest = made.instance(rng, 2), made.instance(rng, 2)
    one, other = Tokens.sentence([7, 8, 9]), Tokens.sentence([10, 11, 12])
    firsts = [(one, one), (other, one) if changed == "source" else (one, other)]
    pairs = [tuple(Tokens.joined(parts) for parts in zip(first, rest, strict=True)) for first in firsts]
    for kind, sees in {"group-only": False, "g-transformer": True}.items():
        before, after = full_pass(made.network(kind), pairs)
        assert not torch.allclose(before[:5], after[:5], atol=1e-5)
        assert torch.allclose(before[5:], after[5:], atol=1e-5) != sees


def test_group_attention_costs_the_same_for_each_sentence_of_any_document(made, monkeypatch):
    cells, attend = [], functional.scaled_dot_product_attention

    def counted(queries, keys, *rest):
        cells[-1] += len(queries) * queries.shape[2] * keys.shape[2]
        return attend(queries, keys, *rest)

    monkeypatch.setattr(functional, "scaled_dot_product_attention", counted)
    for sentences in (1, 40):
        cells.append(0)
        document = Tokens.joined([Tokens.sentence([7, 8, 9])] * sentences)
        full_pass(made.network("group-only"), [(document, document)])
    assert cells[1] == 40 * cells[0] > 0


@few
@given(seed=seeds, length=st.integers(1, 1500))
@torch.no_grad()
def test_the_two_forms_of_the_ema_agree(seed, length):
    torch.manual_seed(seed)
    ema, x = DampedEMA(5, 4, both_ways=False), torch.randn(2, length, 5)
    assert_close(ema(x), ema.step(x, ema.initial(2))[0])


@torch.no_grad()
def test_the_two_way_ema_follows_its_formula():
    torch.manual_seed(0)
    ema, x = DampedEMA(3, 4, both_ways=True), torch.randn(6, 3)
    p = ema.delta.sigmoid()
    q = 1 - p * ema.alpha.sigmoid()
    taps = [(ema.gamma * p * ema.beta * q**lag).sum(-1) / 2 for lag in range(6)]  # each [direction, width]
    y = [
        sum(taps[t - s][0] * x[s] for s in range(t + 1)) + sum(taps[s - t][1] * x[s] for s in range(t, 6))
        for t in range(6)
    ]
    assert_close(ema(x[None])[0], functional.silu(torch.stack(y) + ema.omega * x))


@pytest.mark.parametrize("positions", [True, False])
@pytest.mark.parametrize("weights", [True, False])
@torch.no_grad()
def test_a_weight_scales_both_word_and_position_unless_switched_off(made, positions, weights):
    lattice = {"enabled": True, "positions": positions, "weights": weights}
    network = made.network("g-transformer", task="repair", lattice=lattice)
    tokens = Tokens(np.int32([2, 7, 8, 3]), np.int32([0, 1, 1, 2]), np.float32([1, 0.75, 0.25, 1]))
    plain = 4 * network.embedding.weight[8] + sinusoids(torch.tensor(1 if positions else 2), 16)
    assert_close(network.embed_source(Side.of([tokens], CPU))[2], plain * (0.25 if weights else 1))


def test_sizes_are_the_published_ones():
    def millions(**model):
        with torch.device("meta"):
            network = Network(Design(source_language="en", target_language="de", model=model), 0, 0)
        return sum(parameter.numel() for parameter in network.parameters()) / 1e6

    assert millions(architecture="g-transformer") - millions() == pytest.approx(9.45, abs=0.005)
    assert millions(architecture="mega", feed_forward=1024) == pytest.approx(46.36, abs=0.005)


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_the_fused_loss_and_its_gradients_are_torchs_own(smoothing):
    torch.manual_seed(0)
    inputs = torch.randn(150, 8, requires_grad=True), torch.randn(30_000, 8, requires_grad=True)  # 3 blocks
    labels = torch.randint(30_000, (150,))
    ours = cross_entropy(*inputs, labels, smoothing) / 7
    logits = inputs[0] @ inputs[1].T
    theirs = functional.cross_entropy(logits, labels, reduction="sum", label_smoothing=smoothing) / 7
    assert_close(ours, theirs)
    gradients = (torch.autograd.grad(loss, inputs) for loss in (ours, theirs))
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-3)


def test_dropout_drops_its_share_everywhere_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.3)(torch.ones(40_000, 4))
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.3] * 4, abs=0.01)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.01)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this PyTorch has no oneDNN")
@pytest.mark.parametrize(("inputs", "outputs"), [(128, 300), (300, 128)])
def test_onednn_products_and_their_gradients_are_torchs_own(monkeypatch, inputs, outputs):
    monkeypatch.setattr(products, "_PREFER_ONEDNN", True)
    torch.manual_seed(0)
    factors = [
        torch.randn(shape, requires_grad=True) for shape in [(3, 99, inputs), (outputs, inputs), outputs]
    ]
    ours, theirs = products.product(*factors), functional.linear(*factors)
    errors = torch.randn_like(ours)
    assert_close(ours, theirs)
    assert_close(torch.autograd.grad(ours, factors, errors), torch.autograd.grad(theirs, factors, errors))
