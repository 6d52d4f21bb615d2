import java.io.PrintWriter;
import java.util.Random;
import java.util.StringJoiner;
import weka.classifiers.Evaluation;
import weka.classifiers.bayes.NaiveBayes;
import weka.classifiers.bayes.NaiveBayesUpdateable;
import weka.classifiers.evaluation.NominalPrediction;
import weka.classifiers.evaluation.Prediction;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/** Writes Weka's figures with all their digits. Arguments: a folder, and ARFF files in it. */
public class RecordFigures {
    static final String[] MODES = {"normal", "kernel", "discretize", "updateable"};

    public static void main(String[] arguments) throws Exception {
        try (PrintWriter folds = new PrintWriter("cross_validation.tsv");
                PrintWriter rows = new PrintWriter("probabilities.tsv")) {
            line(folds, "file", "mode", "correct", "total", "log_loss", "kappa",
                    "mean_absolute_error", "root_mean_squared_error", "relative_absolute_error");
            line(rows, "file", "mode", "row", "probabilities");
            for (int i = 1; i < arguments.length; i++) {
                Instances data = DataSource.read(arguments[0] + "/" + arguments[i]);
                data.setClassIndex(data.numAttributes() - 1);
                for (String mode : MODES) {
                    if (!mode.equals("updateable")) {
                        crossValidate(folds, arguments[i], mode, data);
                    }
                    predictSomeRows(rows, arguments[i], mode, data);
                }
            }
        }
    }

    static NaiveBayes unbuilt(String mode) {
        NaiveBayes model = mode.equals("updateable") ? new NaiveBayesUpdateable() : new NaiveBayes();
        model.setUseKernelEstimator(mode.equals("kernel"));
        model.setUseSupervisedDiscretization(mode.equals("discretize"));
        return model;
    }

    static void crossValidate(PrintWriter out, String file, String mode, Instances data)
            throws Exception {
        Evaluation result = new Evaluation(data);
        result.crossValidateModel(unbuilt(mode), data, 10, new Random(1));
        // The log loss of Weka's probabilities, clipped as docs/evaluation.md defines it.
        double loss = 0;
        for (Prediction each : result.predictions()) {
            double probability = ((NominalPrediction) each).distribution()[(int) each.actual()];
            loss -= each.weight() * Math.log(Math.max(probability, 1e-15));
        }
        line(out, file, mode, result.correct(), result.numInstances(),
                loss / result.numInstances(), result.kappa(),
                result.meanAbsoluteError(), result.rootMeanSquaredError(),
                result.relativeAbsoluteError());
    }

    static void predictSomeRows(PrintWriter out, String file, String mode, Instances data)
            throws Exception {
        NaiveBayes model = unbuilt(mode);
        if (mode.equals("updateable")) {
            model.buildClassifier(new Instances(data, 0));
            for (Instance row : data) {
                model.updateClassifier(row);
            }
        } else {
            model.buildClassifier(data);
        }
        for (int row = 3; row < data.size(); row += data.size() / 3) {
            StringJoiner probabilities = new StringJoiner(" ");
            for (double probability : model.distributionForInstance(data.get(row))) {
                probabilities.add(String.valueOf(probability));
            }
            line(out, file, mode, row, probabilities);
        }
    }

    static void line(PrintWriter out, Object... cells) {
        StringJoiner text = new StringJoiner("\t");
        for (Object cell : cells) {
            text.add(String.valueOf(cell));
        }
        out.print(text + "\n");
    }
}
