"""Scores a model on the validation data. The processes share the work, and all get the same figures."""

import torch
from sacrebleu.metrics.bleu import BLEU

from termsteady.neural.data.dataset import Dataset
from termsteady.neural.folder import Model
from termsteady.neural.search import search
from termsteady.neural.tokens import sentences_in
from termsteady.neural.training.learner import Learner


@torch.no_grad()
def validate(model: Model, learner: Learner, data: Dataset) -> dict[str, float]:
    """The loss for a token, without label smoothing; and BLEU over the instances, if the stage goes by it."""
    model.network.eval()
    cluster, loss = learner.cluster, 0.0
    for batch in cluster.share(data.batches(learner.stage.batch_tokens, [0])):
        with learner.autocast():
            loss += float(learner.objective([data[index] for index in batch]))
    figures = {"loss": cluster.total([loss])[0] / data.target_size}
    if learner.stage.best_by == "bleu":
        counts = [
            int(n) for n in cluster.total(_bleu_counts(model, data, list(cluster.share(range(len(data))))))
        ]
        figures["bleu"] = BLEU.compute_bleu(counts[:4], counts[4:8], counts[8], counts[9], "exp").score
    return figures


def _bleu_counts(model: Model, data: Dataset, instances: list[int]) -> list[int]:
    if not instances:
        return [0] * 10
    vocabulary = model.vocabularies.target

    def text(sentences: list[list[int]]) -> str:
        return " ".join(map(vocabulary.decode, sentences))

    sources, targets = zip(*(data[index] for index in instances), strict=True)
    outputs = [text(best.sentences) for best in search(model.network, sources, model.config.search)]
    references = [text(sentences_in(target.ids.tolist())) for target in targets]
    language = vocabulary.spelling.language
    tokenize = "13a" if language.spaced else "zh" if language.code == "zh" else "char"
    score = BLEU(tokenize=tokenize, force=True).corpus_score(outputs, [references])
    return [*score.counts, *score.totals, score.sys_len, score.ref_len]
