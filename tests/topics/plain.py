"""The model written the slow, obvious way, in double precision: the oracle for the fast code."""

import numpy as np


def positive_pmi(narratives, size, *, reach, smoothing):
    together, counts = np.zeros((size, size)), np.zeros(size)
    for words in narratives:
        for at, word in enumerate(words):
            counts[word] += 1
            for other in words[max(0, at - reach) : at + reach + 1]:
                together[word, other] += 1
    by_chance = together.sum(axis=1, keepdims=True) * counts**smoothing / (counts**smoothing).sum()
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(together / by_chance), 0)


def starting_words(vectors, importance, k):
    stands_for, chosen = np.maximum(vectors @ vectors.T, 0) ** 2, []
    for _ in range(k):
        chosen.append(np.argmax([stands_for[[*chosen, word]].max(axis=0) @ importance for word in range(len(vectors))]))
    return chosen


def pursue(vector, atoms, sparsity):
    chosen, code = [], np.zeros(len(atoms))
    for _ in range(sparsity):
        overlaps = atoms @ (vector - code @ atoms)
        if overlaps.max() <= 1e-4:
            break
        chosen.append(overlaps.argmax())
        amounts = np.linalg.lstsq(atoms[chosen].T, vector)[0]
        if amounts.min() <= 0:
            break
        code[chosen] = amounts
    return code


def ksvd(vectors, importance, start, *, sparsity, rounds):
    atoms, weighted = start.astype(float), vectors * np.sqrt(importance)[:, None]
    for _ in range(rounds):
        codes = np.array([pursue(vector, atoms, sparsity) for vector in weighted])
        unused = np.flatnonzero(~codes.any(axis=0))
        for k in np.flatnonzero(codes.any(axis=0)):
            users = np.flatnonzero(codes[:, k])
            left = weighted[users] - codes[users] @ atoms + np.outer(codes[users, k], atoms[k])
            atoms[k] = left.T @ codes[users, k]
            atoms[k] /= np.linalg.norm(atoms[k])
            codes[users, k] = left @ atoms[k]
        worst_served = np.argsort(-np.linalg.norm(weighted - codes @ atoms, axis=1))
        for k, word in zip(unused, worst_served, strict=False):
            atoms[k] = weighted[word] / np.linalg.norm(weighted[word])
    return atoms


def windows(words, window):
    """Each window as (position, its words, their weights)."""
    whole = range(window.before, len(words) - window.after) or range(len(words))[: window.before + 1][-1:]
    for at in whole if window.whole else range(len(words)):
        places = range(max(0, at - window.before), min(len(words), at + window.after + 1))
        yield at, [words[place] for place in places], np.array([window.centre if p == at else 1 for p in places])


def sequence(words, weighted, common, atoms, window):
    topics = [-1] * len(words)
    centred = weighted - np.outer(weighted @ common, common)
    for at, inside, weights in windows(words, window):
        vector = np.average(weighted[inside], axis=0, weights=weights)
        vector -= common * (vector @ common)
        least = window.least_cosine * np.average(np.linalg.norm(centred[inside], axis=1), weights=weights)
        if (atoms @ vector).max() > least:
            topics[at] = int(np.argmax(atoms @ vector / np.linalg.norm(vector)))
    return topics
