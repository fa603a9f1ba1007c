import pytest
import torch

from termsteady.neural.models.layout import Side
from termsteady.neural.tokens import END, OPEN, Tokens
from termsteady.neural.training.learner import Objective


def stepwise_loss(network, source, target, smoothing):
    """The loss from the whole distributions that search sees, with PyTorch's own gradients."""
    ids = torch.tensor(target.ids).long()
    start = network.start(Side.of([source], network.device))
    states, state = network.extend(start, ids[None], ids.new_zeros(1))
    with torch.no_grad():
        searched = network.log_probabilities(states, state)[0]
    scores = network.pointer._scores(states, ids[None, :, None], *state.pointed)
    scores = scores.masked_fill(~state.newest[1], -torch.inf)[0]
    written = (states[0] @ network.embedding.weight.T).softmax(1)
    copied = scores.exp() @ torch.eye(written.shape[1])[source.ids.tolist()]
    mixed = ((written + copied) / (1 + copied.sum(1, keepdim=True))).log()
    torch.testing.assert_close(searched, mixed, atol=1e-4, rtol=1e-4)
    labels = torch.cat([ids[1:], torch.tensor([END])])
    return -(1 - smoothing) * mixed.gather(1, labels[:, None]).sum() - smoothing * written.log().mean(1).sum()


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
@pytest.mark.parametrize("kind", ["pointer", "g-pointer"])
def test_training_and_search_follow_the_same_formula(made, kind, smoothing):
    network, pairs = made.network(kind), made.pairs(3)
    ours = Objective(network)(pairs, smoothing)
    theirs = sum(stepwise_loss(network, *pair, smoothing) for pair in pairs)
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-4)
    gradients = (torch.autograd.grad(loss, [*network.parameters()]) for loss in (ours, theirs))
    torch.testing.assert_close(*gradients, atol=2e-3, rtol=1e-3)


@torch.no_grad()
def test_a_following_pointer_favours_the_token_after_the_one_just_written(made):
    network, ids = made.network("g-pointer"), torch.tensor([[OPEN, 9]])
    network.pointer.bonus.weight.zero_()
    network.pointer.bonus.bias.fill_(9)
    for path, likeliest in (([7, 8, 9, 10], 10), ([7, 10, 9, 8], 8)):
        start = network.start(Side.of([Tokens.sentence(path)], network.device))
        scores = network.log_probabilities(*network.extend(start, ids, ids.new_zeros(1)))
        assert scores[0].argmax(1).tolist() == [7, likeliest]


def test_a_pointer_needs_one_vocabulary(recipe, command):
    path = recipe("model.pointer = true", "vocabulary.joint = false")
    assert "needs vocabulary.joint" in command("train", path, "--dry-run", status=2)
