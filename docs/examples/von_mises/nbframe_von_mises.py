"""An nbframe plug-in for angles, times of day and other values that wrap around."""

import math

import numpy as np
from scipy import stats

import nbframe as nb


class VonMisesEstimator(nb.Estimator):
    """A bell curve on a circle, for values from 0 to `period`: 359 degrees lies next to 1.

    Each value is a unit arrow. Their mean gives the direction and, by its length r, the
    concentration r * (2 - r^2) / (1 - r^2). One made-up arrow of no length keeps r below 1.
    """

    def __init__(self, period=360.0):
        self.period, self.support = period, (0.0, period)
        self.weight = self.cosines = self.sines = 0.0

    def add_value(self, value, weight=1.0):
        self.add_values(np.array([value]), np.array([weight]))

    def add_values(self, values, weights):
        angles = values * math.tau / self.period
        self.weight += float(weights.sum())
        self.cosines += float(weights @ np.cos(angles))
        self.sines += float(weights @ np.sin(angles))

    def get_probability(self, value):
        return math.exp(self.log_probabilities(np.array([value]))[0])

    def log_probabilities(self, values):
        r = math.hypot(self.cosines, self.sines) / (self.weight + 1)
        concentration = max(r * (2 - r**2) / (1 - r**2), 1e-12)
        direction, radians = math.atan2(self.sines, self.cosines), math.tau / self.period
        return stats.vonmises.logpdf(values * radians, concentration, direction) + math.log(radians)

    def merge(self, other):
        self.weight += other.weight
        self.cosines += other.cosines
        self.sines += other.sines

    def scale(self, factor):
        self.weight *= factor
        self.cosines *= factor
        self.sines *= factor
