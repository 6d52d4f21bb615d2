"""Write loans.csv again: `python arff_data/make_loans.py`. The loans are made up.

Like a real export, it has an ID, amounts with signs, gaps, related columns and a rare class.
"""

import csv
from pathlib import Path

import numpy as np

ROWS = 2000
PURPOSES = {"car": -0.4, "home": -0.3, "debt": 0.3, "business": 0.8}

random = np.random.default_rng(0)
risk = random.normal(size=ROWS)
grade = (2.5 + 1.3 * risk + random.normal(0, 0.4, ROWS)).clip(0, 4.9).astype(int)
rate = 6 + 2.5 * grade + random.normal(0, 0.6, ROWS)
score = 690 - 45 * risk + random.normal(0, 15, ROWS)
income = random.lognormal(10.8 - 0.1 * risk, 0.45)
amount = random.lognormal(9.2, 0.6, ROWS)
purpose = random.choice(list(PURPOSES), ROWS, p=[0.25, 0.25, 0.35, 0.15])
log_odds = -2.6 + 1.1 * risk + 0.7 * np.log(5 * amount / income) + [PURPOSES[p] for p in purpose]
lost = random.random(ROWS) < 1 / (1 + np.exp(-log_odds))

columns = {
    "id": [f"L{10000 + 7 * row}" for row in range(ROWS)],
    "amount": [f"${round(each, -2):,.0f}" for each in amount],
    "purpose": purpose,
    "grade": ["ABCDE"[each] for each in grade],
    "rate": [f"{each:.1f}%" for each in rate],
    "score": [f"{each:.0f}" for each in score],
    "income": [f"{round(each, -3):.0f}" if random.random() > 0.05 else "" for each in income],
    "outcome": np.where(lost, "default", "repaid"),
}
with open(Path(__file__).with_name("loans.csv"), "w", newline="") as file:
    csv.writer(file, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])
