"""Which controls a lasso picks, under the plug-in penalty or a cross-validated one.

Both work on cross-products, so after one pass over the rows the cost depends only on the number of controls.
"""

import numpy as np
from scipy.special import ndtri

from ..errors import NoAnswerError
from ..stats.least_squares import COLLINEAR

ROUNDS = 15
STARTING_CONTROLS = 5
FOLDS = 10
PENALTIES_TRIED = 100
MOST_CROSS_VALIDATED = 300


def path(gram: np.ndarray, products: np.ndarray, *, down_to: float) -> tuple[np.ndarray, np.ndarray]:
    """Follow the minimiser of b'Gb/2 - c'b + penalty |b| exactly, from where it leaves zero `down_to` a penalty.

    The solution is linear between the penalties at which a control enters or leaves (Efron et al. 2004).
    Returns those penalties, falling, and the coefficients at each as (knots, controls).
    """
    beta = np.zeros(len(products))
    pull = products.astype(float)
    penalty = max(float(np.abs(pull).max()), down_to)
    penalties, betas = [penalty], [beta.copy()]
    active = [int(np.abs(pull).argmax())]
    while penalty > down_to and len(penalties) < 20 * len(beta):
        rows = gram[active]
        try:
            direction = np.linalg.solve(rows[:, active], np.sign(pull[active]))
        except np.linalg.LinAlgError:  # Rounding let in a combination of the active controls.
            direction = np.linalg.lstsq(rows[:, active], np.sign(pull[active]))[0]
        slope = direction @ rows
        # A control that is active, or a combination of active ones, closes in on the penalty at no speed.
        speed = np.concatenate([1 - slope, 1 + slope, -direction * np.sign(pull[active])])
        distance = np.concatenate([penalty - pull, penalty + pull, np.abs(beta[active])])
        speed[active] = speed[[len(beta) + column for column in active]] = 0
        steps = np.divide(np.maximum(distance, 0), speed, out=np.full(len(speed), np.inf), where=speed > 1e-7)
        event = int(steps.argmin())
        step = min(float(steps[event]), penalty - down_to)
        beta[active] += step * direction
        pull -= step * slope
        if step < steps[event]:
            penalty = down_to
        elif event < 2 * len(beta):
            penalty -= step
            active.append(event % len(beta))
        else:
            penalty -= step
            beta[active.pop(event - 2 * len(beta))] = 0
        penalties.append(penalty)
        betas.append(beta.copy())
    return np.array(penalties), np.array(betas)


def plug_in_penalty(rows: int, controls: int) -> float:
    """The penalty of Belloni, Chen, Chernozhukov and Hansen (2012), on the objective RSS / 2n."""
    return float(1.1 / np.sqrt(rows) * ndtri(1 - 0.1 / np.log(rows) / (2 * controls)))


def pick_by_plug_in(x: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Pick among centred controls (rows, controls) for each centred target (rows, targets).

    Each control's penalty is loaded by sqrt(mean(x² e²)), where e is the residual of least squares on the
    controls picked so far. Returns booleans, (targets, controls).
    """
    rows, controls = x.shape
    gram, squares, penalty = x.T @ x / rows, x * x, plug_in_penalty(rows, controls)

    def repick(y: np.ndarray, products: np.ndarray, picked: list[int]) -> tuple[int, ...]:
        beta = np.zeros(controls)
        beta[picked] = np.linalg.lstsq(gram[np.ix_(picked, picked)], products[picked])[0]
        errors = (y - x @ beta) ** 2
        if errors.sum() <= COLLINEAR * (y @ y):
            return tuple(np.flatnonzero(np.abs(beta) > np.sqrt(COLLINEAR)))
        loadings = np.sqrt(np.maximum(errors @ squares / rows, COLLINEAR * errors.mean() * gram.diagonal()))
        _, betas = path(gram / np.outer(loadings, loadings), products / loadings, down_to=penalty)
        return tuple(np.flatnonzero(betas[-1]))

    picks = np.zeros((targets.shape[1], controls), dtype=bool)
    for y, pick in zip(targets.T, picks, strict=True):
        products = y @ x / rows
        picked = tuple(np.sort(np.argsort(-np.abs(products) / np.sqrt(gram.diagonal()))[:STARTING_CONTROLS]))
        # The picks usually settle but can cycle; either way a set met before needs no second fit.
        follows: dict[tuple[int, ...], tuple[int, ...]] = {}
        for _ in range(ROUNDS):
            if picked not in follows:
                follows[picked] = repick(y, products, list(picked))
            picked = follows[picked]
        pick[list(picked)] = True
    return picks


def pick_by_cross_validation(x: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Pick as `pick_by_plug_in` does, at the penalty with the least ten-fold prediction error.

    Row i is in fold i mod 10, so the answer needs no seed.
    """
    rows, controls = x.shape
    if controls > MOST_CROSS_VALIDATED:
        raise NoAnswerError(f"Cross-validation takes {MOST_CROSS_VALIDATED} controls at most. Use the plug-in penalty.")
    both = np.column_stack([x / np.sqrt((x * x).mean(axis=0)), targets])
    held_out = [both[fold::FOLDS].T @ both[fold::FOLDS] for fold in range(FOLDS)]
    whole = np.sum(held_out, axis=0)
    picks = []
    for target in range(controls, both.shape[1]):
        # The grid is glmnet's.
        largest = np.abs(whole[:controls, target]).max() / rows
        grid = largest * np.geomspace(1, 1e-4 if rows > controls else 1e-2, PENALTIES_TRIED)
        error = np.zeros(len(grid))
        for fold, test in enumerate(held_out):
            train = (whole - test) / (rows - len(range(fold, rows, FOLDS)))
            knots, betas = path(train[:controls, :controls], train[:controls, target], down_to=grid[-1])
            at = np.interp(-grid, -knots, np.arange(len(knots)))
            below = at.astype(int)
            beta = betas[below] + (at - below)[:, None] * (betas[np.ceil(at).astype(int)] - betas[below])
            error += ((beta @ test[:controls, :controls] - 2 * test[:controls, target]) * beta).sum(axis=1)
        _, betas = path(
            whole[:controls, :controls] / rows, whole[:controls, target] / rows, down_to=grid[error.argmin()]
        )
        picks.append(betas[-1] != 0)
    return np.array(picks)
