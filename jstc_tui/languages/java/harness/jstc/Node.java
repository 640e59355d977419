package jstc;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A record of domain/case.py, as it comes over the wire. */
record Node(JsonObject json) {
    /** Takes the record's name, then each field's name and value. */
    static Node of(String kind, Object... fields) {
        Node node = new Node(new JsonObject()).with("_", kind);
        for (int at = 0; at < fields.length; at += 2) node.with((String) fields[at], fields[at + 1]);
        return node;
    }

    Node with(String field, Object value) {
        json.add(field, element(value));
        return this;
    }

    static Node lit(Object value) {
        return of("Lit", "value", value);
    }

    private static JsonElement element(Object value) {
        if (value instanceof Node node) return node.json;
        if (!(value instanceof List<?> items)) return Worker.JSON.toJsonTree(value);
        JsonArray array = new JsonArray();
        items.forEach(item -> array.add(element(item)));
        return array;
    }

    String kind() {
        return text("_");
    }

    boolean is(String kind) {
        return kind().equals(kind);
    }

    String text(String field) {
        return json.has(field) ? json.get(field).getAsString() : "";
    }

    boolean flag(String field) {
        return json.has(field) && json.get(field).getAsBoolean();
    }

    Node node(String field) {
        return new Node(json.getAsJsonObject(field));
    }

    List<Node> nodes(String field) {
        List<Node> nodes = new ArrayList<>();
        for (JsonElement item : json.getAsJsonArray(field)) nodes.add(new Node(item.getAsJsonObject()));
        return nodes;
    }

    Map<String, Node> fields() {
        Map<String, Node> fields = new LinkedHashMap<>();
        for (JsonElement field : json.getAsJsonArray("fields")) {
            JsonArray pair = field.getAsJsonArray();
            fields.put(pair.get(0).getAsString(), new Node(pair.get(1).getAsJsonObject()));
        }
        return fields;
    }

    List<Object> path() {
        return scalars("path");
    }

    List<Object> scalars(String field) {
        List<Object> scalars = new ArrayList<>();
        if (json.has(field)) json.getAsJsonArray(field).forEach(item -> scalars.add(scalar(item)));
        return scalars;
    }

    /** A Lit's value: null, Boolean, String, Long or Double. */
    Object scalar() {
        return scalar(json.get("value"));
    }

    private static Object scalar(JsonElement element) {
        if (!(element instanceof JsonPrimitive value)) return null;
        if (value.isBoolean()) return value.getAsBoolean();
        if (value.isString()) return value.getAsString();
        try {
            return Long.valueOf(value.getAsString());
        } catch (NumberFormatException fraction) {
            return value.getAsDouble();
        }
    }

    /** This record and every record inside it. */
    void walk(Consumer<Node> visit) {
        walk(json, visit);
    }

    private static void walk(JsonElement element, Consumer<Node> visit) {
        if (element instanceof JsonArray array) array.forEach(item -> walk(item, visit));
        if (!(element instanceof JsonObject object)) return;
        visit.accept(new Node(object));
        object.entrySet().forEach(field -> walk(field.getValue(), visit));
    }
}
