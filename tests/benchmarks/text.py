"""Text: accuracy on the public sets in the shared folder, and speed on generated texts."""

import numpy as np
from river.feature_extraction import BagOfWords
from river.naive_bayes import MultinomialNB as RiverMultinomialNB
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score, log_loss
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import nbframe as nb
from tests.benchmarks.peers import Job
from tests.paths import SHARED

SETS = "banking movies products questions reuters8 sms social_th takeaway_zh".split()  # noqa: SIM905
UNSPACED = {"social_th", "takeaway_zh"}


def table(texts, labels):
    rows = [{"text": text, "class": label} for text, label in zip(texts, labels, strict=True)]
    return nb.Instances.from_rows(rows, "class", string=["text"], nominal=["class"])


def load(name, part):
    path = SHARED / "data" / "text" / f"{name}-{part}.csv.gz"
    data = nb.load_csv(path, string=["text"], nominal=["class"])
    return [row["text"] or "" for row in data], [row["class"] for row in data]


def ours(string):
    def run(name, train, test):
        model = nb.NaiveBayes(string=string).build_classifier(table(*train))
        result = nb.evaluate(model, table(*test))
        guesses = np.array(model.classes)[model.distributions_for_instances(table(*test)).argmax(1)]
        return result.accuracy, f1_score(test[1], guesses, average="macro"), result.log_loss

    return run


def multinomial(name, train, test):
    vectorizer = CountVectorizer(analyzer="char" if name in UNSPACED else "word")
    if name in UNSPACED:
        vectorizer.set_params(ngram_range=(1, 2))
    model = make_pipeline(vectorizer, MultinomialNB()).fit(*train)
    loss = log_loss(test[1], model.predict_proba(test[0]), labels=model.classes_)
    return *scores(model, test), loss


def svm(name, train, test):
    analyzer, longest = ("char", 3) if name in UNSPACED else ("word", 2)
    vectorizer = TfidfVectorizer(analyzer=analyzer, ngram_range=(1, longest), sublinear_tf=True)
    return *scores(make_pipeline(vectorizer, LinearSVC(random_state=0)).fit(*train), test), np.nan


def scores(model, test):
    guesses = model.predict(test[0])
    return accuracy_score(test[1], guesses), f1_score(test[1], guesses, average="macro")


MODELS = {
    "`text`": ours("text"),
    "`words`": ours("words"),
    "MultinomialNB": multinomial,
    "Linear SVM on tf-idf": svm,
}


def accuracy():
    """Print the tables. In Thai and Chinese, scikit-learn is given character n-grams."""
    print("| Text |", " | ".join(MODELS), "|\n|---|" + "--:|" * len(MODELS))
    results = []
    for name in SETS:
        train, test = load(name, "train"), load(name, "test")
        results.append([run(name, train, test) for run in MODELS.values()])
        print(f"| {name} |", " | ".join(f"{each[0]:.1%}" for each in results[-1]), "|", flush=True)
    titles = {"Mean accuracy": ".1%", "Mean macro F": ".1%", "Mean log loss": ".3f"}
    for (title, form), means in zip(titles.items(), np.mean(results, axis=0).T, strict=True):
        cells = ["" if np.isnan(mean) else format(mean, form) for mean in means]
        print(f"| {title} |", " | ".join(cells), "|")
    print("\n| F1 of the rare class | `text` | `words` |\n|---|--:|--:|")
    for name in ("ReutersCorn", "ReutersGrain"):
        folder = SHARED / "data" / "weka-samples"
        train, test = (nb.load_arff(folder / f"{name}-{part}.arff") for part in ("train", "test"))
        models = [nb.NaiveBayes(string=kind).build_classifier(train) for kind in ("text", "words")]
        cells = [f"{nb.evaluate(model, test).f_measure[1]:.3f}" for model in models]
        print(f"| {name} |", " | ".join(cells), "|")


def sentences(rows, words, classes, seed=0):
    """Texts of words with Zipf's frequencies, a third of them typical of the class."""
    random = np.random.default_rng(seed)
    y = random.integers(0, classes, rows)
    ranks = random.zipf(1.15, (rows, words)) + 50 * y[:, None] * (
        random.random((rows, words)) < 0.3
    )
    names = np.array([f"w{rank:x}" for rank in range(50_000)], object)
    texts = [" ".join(row).capitalize() + "." for row in names[ranks % len(names)].tolist()]
    return texts, [f"c{index}" for index in y]


def text(folder, size):
    texts, labels = sentences(size(50_000), 40, 4)
    data = table(texts, labels)

    def train():
        return nb.NaiveBayes().build_classifier(data)

    def train_peer():
        pipeline = make_pipeline(CountVectorizer(ngram_range=(1, 2)), MultinomialNB())
        return pipeline.fit(texts, labels)

    def right(classes, probabilities):
        return np.mean(np.array(classes)[probabilities.argmax(axis=1)] == labels)

    what, peer = "50k texts of 40 words × 4 classes", "CountVectorizer, MultinomialNB"
    figures = lambda ours: nb.evaluate(ours, data).accuracy, lambda peer: peer.score(texts, labels)
    yield Job(f"Train, {what}", peer, 3, train, train_peer, figures, 0.02)
    model, pipeline = train(), train_peer()
    sides = lambda: model.distributions_for_instances(data), lambda: pipeline.predict_proba(texts)
    figures = lambda ours: right(model.classes, ours), lambda peer: right(pipeline.classes_, peer)
    yield Job(f"Probabilities, {what}", peer, 3, *sides, figures, 0.02)
    yield from by_the_row(*sentences(size(5_000), 20, 4))


def by_the_row(texts, labels):
    rows = [{"text": text, "class": label} for text, label in zip(texts, labels, strict=True)]
    header = nb.Header("r", [nb.Attribute("text", "string"), nb.Attribute("class", "nominal")])

    def ours(predicting):
        model = nb.NaiveBayes().build_classifier(header)
        for row in rows:
            if predicting:
                model.distribution_for_instance(row)
            model.update_classifier(row)
        return model

    def theirs(predicting):
        model = BagOfWords(ngram_range=(1, 2)) | RiverMultinomialNB()
        for text, label in zip(texts, labels, strict=True):
            if predicting:
                model.predict_proba_one(text)
            model.learn_one(text, label)
        return model

    figures = (
        lambda model: nb.evaluate(model, table(texts, labels)).accuracy,
        lambda model: accuracy_score(labels, [model.predict_one(text) for text in texts]),
    )
    peer, rest = "River's BagOfWords, MultinomialNB", (figures, 0.02, len(rows))
    for work, predicting in (("Predict then update", True), ("Update only", False)):
        sides = lambda p=predicting: ours(p), lambda p=predicting: theirs(p)
        yield Job(f"{work}, one text of 20 words × 4", peer, 1, *sides, *rest)
