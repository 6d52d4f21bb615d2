#!/bin/sh
# Records real Weka's output beside this script. Usage: CLASSPATH='weka/lib/*' sh record.sh
cd "$(dirname "$0")" || exit 1
record() {
    name=$1 kind=$2
    shift 2
    echo "# $kind $*" >"$name.txt"
    java --add-opens java.base/java.lang=ALL-UNNAMED "weka.classifiers.bayes.$kind" "$@" >>"$name.txt"
}
samples=../../../arff_data
record normal NaiveBayes -t awkward.arff -x 2
record kernel NaiveBayes -t awkward.arff -K -x 3 -s -4 -v
record discretize NaiveBayes -t awkward.arff -D -split-percentage 50 -preserve-order
record updateable NaiveBayesUpdateable -t awkward.arff -K -c 2 -T awkward.arff -v
record fold_predictions NaiveBayes -t awkward.arff -x 2 -p 0
record split_predictions NaiveBayes -t awkward.arff -split-percentage 50 -p 0 -distribution
record training_predictions NaiveBayes -t awkward.arff -no-cv -p 0
record digits NaiveBayes -t $samples/digits.arff -D -o -v -x 3
record penguins NaiveBayes -t $samples/penguins.arff -K -o -v
least_cost() {
    java --add-opens java.base/java.lang=ALL-UNNAMED weka.classifiers.meta.CostSensitiveClassifier \
        -M -cost-matrix '[0 1 1; 20 0 3; 50 1 0]' -W weka.classifiers.bayes.NaiveBayes \
        -t $samples/penguins.arff "$@"
}
least_cost -no-cv -p 0 | awk '$1 + 0 { print $3 }' | cut -d: -f1 | paste -sd ' ' >least_cost.out
least_cost -o -v | sed -n '/Confusion Matrix/,$p' >>least_cost.out
java --add-opens java.base/java.lang=ALL-UNNAMED RecordFigures.java $samples \
    weather.arff iris.arff penguins.arff wine.arff breast_cancer.arff
