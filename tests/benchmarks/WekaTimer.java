import weka.classifiers.bayes.NaiveBayes;
import weka.core.Instances;

/** Times Weka inside its JVM, and prints the seconds and a figure that shows the work done. */
public class WekaTimer {
    static Instances load(String path) throws Exception {
        return new Instances(new java.io.BufferedReader(new java.io.FileReader(path)));
    }

    public static void main(String[] arguments) throws Exception {
        Instances data = load(arguments[1]);
        data.setClassIndex(data.numAttributes() - 1);
        double seconds = Double.MAX_VALUE, figure = 0;
        if (arguments[0].equals("load")) {
            for (int turn = 0; turn < 3; turn++) {
                data = null;
                System.gc();
                long start = System.nanoTime();
                data = load(arguments[1]);
                seconds = Math.min(seconds, (System.nanoTime() - start) / 1e9);
            }
            for (double value : data.attributeToDoubleArray(0)) figure += value;
        } else {
            long start = System.nanoTime();
            NaiveBayes model = new NaiveBayes();
            model.setUseKernelEstimator(true);
            model.buildClassifier(data);
            for (weka.core.Instance row : data) {
                if (model.classifyInstance(row) == row.classValue()) figure += 1.0 / data.size();
            }
            seconds = (System.nanoTime() - start) / 1e9;
        }
        System.out.println(seconds + " " + figure);
    }
}
