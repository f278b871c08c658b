"""The three families' equations and ARTMAP training, stated plainly in float64, to check the kernels against."""

import numpy as np

from artmap_studio.art.families.contract import ArtParameters

PARAMETERS = ArtParameters(choice_parameter=0.01, axis_ratio=0.6, initial_spread=0.2)


class Box:
    def __init__(self, x):
        self.w = np.concatenate([x, 1 - x])

    def activate(self, x):
        overlap = np.minimum(np.concatenate([x, 1 - x]), self.w).sum()
        return overlap / (PARAMETERS.choice_parameter + self.w.sum()), overlap / len(x)

    def learn(self, x):
        self.w = np.minimum(np.concatenate([x, 1 - x]), self.w)

    def weights(self):
        u, complement = np.split(self.w, 2)
        return [*u, *(1 - complement)]


class Ellipsoid:
    def __init__(self, x):
        self.c, self.d, self.r, self.mu = x.copy(), np.zeros_like(x), 0.0, PARAMETERS.axis_ratio

    def distance(self, x):
        z = x - self.c
        return np.sqrt(z @ z - (1 - self.mu**2) * (self.d @ z) ** 2) / self.mu if self.d.any() else np.sqrt(z @ z)

    def activate(self, x):
        span = np.sqrt(len(x)) / PARAMETERS.axis_ratio
        rest = span - self.r - max(self.r, self.distance(x))
        return rest / (span - 2 * self.r + PARAMETERS.choice_parameter), rest / span

    def learn(self, x):
        if not self.d.any() and (x != self.c).any():
            self.d = (x - self.c) / np.linalg.norm(x - self.c)
        if (distance := self.distance(x)) > self.r:
            self.c = self.c + (1 - self.r / distance) * (x - self.c) / 2
            self.r = (self.r + distance) / 2

    def weights(self):
        return [*self.c, *self.d, self.r, self.mu]


class Gaussian:
    def __init__(self, x):
        self.rows = []
        self.learn(x)

    def activate(self, x):
        q = (((x - self.mean) / self.sigma) ** 2).sum()
        return np.log(len(self.rows)) - np.log(self.sigma).sum() - q / 2, np.exp(-q / len(x))

    def learn(self, x):
        self.rows.append(x)
        self.mean = np.mean(self.rows, axis=0)
        self.sigma = np.sqrt(np.var(self.rows, axis=0) + PARAMETERS.initial_spread**2 / len(self.rows))

    def weights(self):
        return [*self.mean, *self.sigma, len(self.rows)]


CATEGORIES = {"fam": Box, "eam": Ellipsoid, "gam": Gaussian}
OFFSETS = {"fam": 1, "eam": 1, "gam": 0}  # T less the score


def train(family, x, y, vigilance, epsilon=1e-6, tolerance=0):
    learned = []  # the classes of each category's rows
    categories, labels, m = [], [], x.shape[1]
    uncommitted = m / (PARAMETERS.choice_parameter + 2 * m) if family == "fam" else -np.inf
    for row, label in zip(x.astype(float), y, strict=True):
        active, bar = [category.activate(row) for category in categories], vigilance
        for j in sorted(range(len(active)), key=lambda j: -active[j][0]):
            if active[j][1] >= bar and active[j][0] > uncommitted:
                if labels[j] == label or np.mean(np.array([*learned[j], label]) != labels[j]) <= tolerance:
                    learned[j].append(label)
                    categories[j].learn(row)
                    break
                bar = active[j][1] + epsilon
        else:
            categories.append(CATEGORIES[family](row))
            labels.append(label)
            learned.append([label])
    return categories, labels
