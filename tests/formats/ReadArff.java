import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import weka.core.*;

/** Prints what Weka reads in each ARFF file, as one line of JSON; null if it refuses the file. */
public class ReadArff {
    public static void main(String[] paths) {
        for (String path : paths) {
            try (Reader file = new FileReader(path, StandardCharsets.UTF_8)) {
                System.out.println(table(new Instances(file)));
            } catch (Exception refusal) {
                System.out.println("null");
            }
        }
    }

    /** The attributes' names, then each row's values and weight. */
    static String table(Instances data) {
        List<Attribute> attributes = new ArrayList<>();
        for (int j = 0; j < data.numAttributes(); j++) attributes.add(data.attribute(j));
        List<Object> rows = new ArrayList<>();
        rows.add(attributes.stream().map(attribute -> text(attribute.name())).toList());
        for (Instance row : data) {
            List<Object> values = new ArrayList<>();
            for (Attribute attribute : attributes) values.add(value(row, attribute));
            values.add(row.weight());
            rows.add(values);
        }
        return rows.toString();
    }

    static Object value(Instance row, Attribute attribute) {
        if (row.isMissing(attribute)) return null;
        if (attribute.isRelationValued()) return table(row.relationalValue(attribute));
        return attribute.isNumeric() ? row.value(attribute) : text(row.stringValue(attribute));
    }

    static String text(String text) {
        StringBuilder escaped = new StringBuilder();
        text.chars().forEach(unit -> escaped.append(String.format("\\u%04x", unit)));
        return "\"" + escaped + "\"";
    }
}
