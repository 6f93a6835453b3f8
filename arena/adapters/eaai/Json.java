package arena_eaai;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A value from one of the arena's lines, which are always well formed and hold no spare spaces. */
final class Json {
    private final Map<String, Json> fields = new HashMap<>();
    final List<Json> items = new ArrayList<>();
    /** A string as written between its quotes, or else a number, "true", "false" or "null". */
    final String text;
    private final int end;

    static Json parse(String line) {
        return new Json(line, 0);
    }

    private Json(String line, int start) {
        char first = line.charAt(start);
        int at = start + 1;
        if (first == '{' || first == '[') {
            while ("}]".indexOf(line.charAt(at)) < 0) {
                Json item = new Json(line, line.charAt(at) == ',' ? at + 1 : at);
                if (first == '{') {
                    String key = item.text;
                    item = new Json(line, item.end + 1);
                    fields.put(key, item);
                } else {
                    items.add(item);
                }
                at = item.end;
            }
            text = "";
            end = at + 1;
        } else if (first == '"') {
            while (line.charAt(at) != '"') at += line.charAt(at) == '\\' ? 2 : 1;
            text = line.substring(start + 1, at);
            end = at + 1;
        } else {
            while (",}]".indexOf(line.charAt(at)) < 0) at++;
            text = line.substring(start, at);
            end = at;
        }
    }

    Json get(String key) {
        return fields.get(key);
    }

    boolean is(String key, String value) {
        return get(key).text.equals(value);
    }

    List<String> texts() {
        List<String> texts = new ArrayList<>();
        for (Json item : items) texts.add(item.text);
        return texts;
    }

    static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            if (letter < ' ' || letter > '~' || letter == '"' || letter == '\\') {
                quoted.append(String.format("\\u%04x", (int) letter));
            } else {
                quoted.append(letter);
            }
        }
        return quoted.append('"').toString();
    }
}
