package jstc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes a value of a case into an expression of the type that is wanted. */
final class Values {
    private static final String CHARSET = Types.source(StandardCharsets.class) + ".UTF_8";
    private final Plan plan;

    Values(Plan plan) {
        this.plan = plan;
    }

    Expr fit(Node value, Type wanted, List<Integer> place) {
        Class<?> raw = Types.raw(wanted);
        if (value.is("Ref") && Plan.isFunction(plan.step(value.text("name")))) {
            return plan.mocks.spy(value, wanted, place);
        }
        Expr made = switch (value.kind()) {
            case "Lit" -> literal(value.scalar(), raw);
            case "Raw" -> plan.snippets.expression(value.text("source"));
            case "Ref", "Export" -> plan.members.value(value, wanted);
            case "ListOf" -> list(value.nodes("items"), wanted, place);
            case "Record" -> record(value, wanted, place);
            case "Func" -> plan.mocks.lambda(value, wanted, place);
            default -> fixture(value, wanted, place);
        };
        if (made != null && made.type() == null) return made;
        if (made != null && Types.isAssignable(wanted, made.type())) {
            return made.costing(Types.raw(made.type()) == raw ? 0 : raw == Object.class ? 3 : 1);
        }
        Expr wrapped = made == null ? null : printer(made, raw);
        if (wrapped != null) return wrapped;
        if (raw == Optional.class) return optional(fit(value, Types.argument(wanted, 0), place), wanted);
        throw new Misfit("a value of type " + Types.name(raw) + " is needed", place, Types.word(wanted));
    }

    private static Expr optional(Expr inner, Type type) {
        return new Expr(type, Types.source(Optional.class) + ".of(" + inner.source() + ")", () -> Optional.of(inner.run()), 4);
    }

    /** A sink that is named is the buffer behind the printer, since that is what a test reads. */
    static Type behindPrinter(Node value, Type wanted) {
        if (!value.text("kind").equals("writable")) return wanted;
        return wanted == PrintWriter.class ? Writer.class : wanted == PrintStream.class ? OutputStream.class : wanted;
    }

    private static Expr printer(Expr sink, Class<?> wanted) {
        if (wanted == PrintWriter.class && sink.type() == StringWriter.class) {
            return built(wanted, sink.source(), () -> new PrintWriter((Writer) sink.run()));
        }
        if (wanted != PrintStream.class || sink.type() != ByteArrayOutputStream.class) return null;
        return built(wanted, sink.source(), () -> new PrintStream((OutputStream) sink.run()));
    }

    private static Expr built(Class<?> type, String arguments, Expr.Action action) {
        return new Expr(type, "new " + Types.source(type) + "(" + arguments + ")", action, 4);
    }

    private static Expr constant(Class<?> type, String source, Object value, int cost) {
        return new Expr(type, source, () -> value, cost);
    }

    private Expr literal(Object value, Class<?> wanted) {
        if (value == null && wanted == Optional.class) {
            return constant(wanted, Types.source(wanted) + ".empty()", Optional.empty(), 0);
        }
        if (value == null) return wanted.isPrimitive() ? null : constant(null, "null", null, wanted == String.class ? 0 : 1);
        if (value instanceof Boolean) return constant(boolean.class, value.toString(), value, 0);
        return value instanceof String text ? text(text.intern(), wanted) : number((Number) value, Types.boxed(wanted));
    }

    private static Expr number(Number number, Class<?> wanted) {
        boolean whole = number instanceof Long;
        long n = number.longValue();
        String digits = number.toString();
        if (wanted == BigDecimal.class) return built(wanted, '"' + digits + '"', () -> new BigDecimal(digits));
        if (wanted == Float.class && Float.isFinite(number.floatValue())) {
            return constant(float.class, number.floatValue() + "f", number.floatValue(), 3);
        }
        if (wanted == Double.class || !whole) return constant(double.class, "" + number.doubleValue(), number.doubleValue(), whole ? 2 : 0);
        if (wanted == BigInteger.class) return built(wanted, '"' + digits + '"', () -> new BigInteger(digits));
        if (wanted == Byte.class && n == (byte) n) return constant(byte.class, "(byte) " + n, (byte) n, 3);
        if (wanted == Short.class && n == (short) n) return constant(short.class, "(short) " + n, (short) n, 3);
        if (wanted == Long.class || n != (int) n) return constant(long.class, n + "L", n, 1);
        return constant(int.class, digits, (int) n, 0);
    }

    private static Expr text(String text, Class<?> wanted) {
        String quoted = Expr.quoted(text, '"');
        String bytes = quoted + ".getBytes(" + CHARSET + ")";
        if (Types.boxed(wanted) == Character.class && text.length() == 1) {
            return constant(char.class, Expr.quoted(text, '\''), text.charAt(0), 1);
        }
        if (wanted == char[].class) return new Expr(wanted, quoted + ".toCharArray()", text::toCharArray, 4);
        if (wanted == byte[].class) return new Expr(wanted, bytes, () -> text.getBytes(UTF_8), 4);
        if (wanted == StringBuilder.class) return built(wanted, quoted, () -> new StringBuilder(text));
        if (wanted == StringBuffer.class) return built(wanted, quoted, () -> new StringBuffer(text));
        if (wanted == Reader.class || wanted == StringReader.class) return built(StringReader.class, quoted, () -> new StringReader(text));
        if (wanted == BufferedReader.class) {
            return built(wanted, text(text, Reader.class).source(), () -> new BufferedReader(new StringReader(text)));
        }
        if (wanted == InputStream.class) return built(ByteArrayInputStream.class, bytes, () -> new ByteArrayInputStream(text.getBytes(UTF_8)));
        return constant(String.class, quoted, text, 0);
    }

    private static String joined(List<Expr> items) {
        return items.stream().map(Expr::source).collect(Collectors.joining(", "));
    }

    Expr array(Class<?> type, List<Expr> items) {
        return new Expr(type, "new " + plan.naming(type) + " {" + joined(items) + "}", () -> {
            Object array = Array.newInstance(type.getComponentType(), items.size());
            for (int at = 0; at < items.size(); at++) Array.set(array, at, items.get(at).run());
            return array;
        }, items.stream().mapToInt(Expr::cost).sum());
    }

    /** Nothing will change it, so a list need not be copied into one that can grow. */
    static Expr asExpected(Expr value) {
        String source = value.source().replaceFirst("^new `java.util\\|ArrayList`<>\\((`java.util\\|Arrays`.*)\\)$", "$1");
        return new Expr(value.type(), source, value.action());
    }

    /** Spring Data's, which a repository gives in place of a list. */
    static boolean isPage(Class<?> type) {
        return type.getName().matches("org\\.springframework\\.data\\.domain\\.(Page|Slice)");
    }

    private Expr list(List<Node> nodes, Type wanted, List<Integer> place) {
        Class<?> raw = Types.raw(wanted);
        if (isPage(raw)) {
            Expr items = fit(Node.of("ListOf", "items", nodes), new Types.Generic(List.class, List.of(Types.argument(wanted, 0))), place);
            Expr page = Library.built(plan.project.load(raw.getPackageName() + ".PageImpl"), asExpected(items));
            return new Expr(wanted, page.source(), page.action());
        }
        boolean isView = raw == Stream.class || raw == Iterator.class;
        Class<?> maker = Stream.of(ArrayList.class, LinkedHashSet.class, LinkedList.class)
                .filter(type -> isView || raw.isAssignableFrom(type)).findFirst().orElse(null);
        if (maker == null && !raw.isArray()) return null;
        Type element = raw.isArray() ? raw.getComponentType() : Types.argument(wanted, 0);
        List<Expr> items = new ArrayList<>();
        for (Node node : nodes) items.add(fit(node, element, Plan.inside(place, items.size())));
        if (raw.isArray()) return array(raw, items);
        // Alone, either would be taken for the array of all the arguments.
        if (items.size() == 1 && (items.get(0).type() == null || Types.raw(items.get(0).type()).isArray())) return null;
        String listed = Types.source(Arrays.class) + ".asList(" + joined(items) + ")";
        Function<List<Object>, Object> make = raw == Stream.class ? List::stream : raw == Iterator.class ? List::iterator
                : maker == ArrayList.class ? ArrayList::new : maker == LinkedList.class ? LinkedList::new : LinkedHashSet::new;
        String source = raw == Stream.class ? Types.source(raw) + ".of(" + joined(items) + ")"
                : isView ? listed.replace(".asList(", ".<" + plan.naming(element) + ">asList(") + ".iterator()"
                : "new " + Types.source(maker) + "<>(" + (items.isEmpty() ? "" : listed) + ")";
        Type type = new Types.Generic(raw.getTypeParameters().length == 1 ? raw : List.class, List.of(element));
        return new Expr(type, source, () -> make.apply(Arrays.asList(Expr.run(items))), 1 + items.stream().mapToInt(Expr::cost).sum());
    }

    private Expr record(Node value, Type wanted, List<Integer> place) {
        Class<?> raw = Types.raw(wanted);
        boolean isProperties = raw == Properties.class;
        if (!isProperties && (raw == Object.class || !raw.isAssignableFrom(LinkedHashMap.class))) {
            Expr mock = plan.mocks.mock(value, wanted, place);
            boolean isHelper = !Types.isPlatform(raw) && !Project.owns(raw) && Stream.of(raw.getConstructors()).anyMatch(one -> one.getParameterCount() == 0);
            return mock == null && isHelper && !Modifier.isAbstract(raw.getModifiers()) ? Library.built(raw) : mock;
        }
        Type key = isProperties ? String.class : Types.argument(wanted, 0);
        Type entry = isProperties ? String.class : Types.argument(wanted, 1);
        if (!Types.raw(key).isAssignableFrom(String.class) && !value.fields().isEmpty()) return null;
        Type type = isProperties ? raw : new Types.Generic(raw.getTypeParameters().length == 2 ? raw : Map.class, List.of(key, entry));
        Map<String, Expr> entries = new LinkedHashMap<>();
        value.fields().forEach((name, field) -> entries.put(name, fit(field, entry, Plan.inside(place, entries.size()))));
        String variable = plan.fresh(isProperties ? "properties" : "map");
        String maker = isProperties ? Types.source(raw) : Types.source(LinkedHashMap.class) + "<>";
        plan.setUp(plan.naming(type) + " " + variable + " = new " + maker + "();");
        entries.forEach((name, item) -> plan.setUp(variable + ".put(" + Expr.quoted(name, '"') + ", " + item.source() + ");"));
        return new Expr(type, variable, () -> {
            Map<Object, Object> map = isProperties ? new Properties() : new LinkedHashMap<>();
            for (Map.Entry<String, Expr> item : entries.entrySet()) map.put(item.getKey(), item.getValue().run());
            return map;
        });
    }

    private Expr fixture(Node value, Type type, List<Integer> place) {
        Class<?> wanted = Types.raw(type);
        List<Node> args = value.nodes("args");
        if (value.text("kind").matches("temp_.*|read_file")) plan.mayThrow(IOException.class);
        return switch (value.text("kind")) {
            case "spy" -> plan.mocks.spy(value, type, place);
            case "double" -> record(args.get(1), type, Plan.inside(place, 1));
            case "response" -> plan.mocks.response(args.get(1), args.get(2));
            case "instance" -> instance(named(args.get(0)), args.get(1), Plan.inside(place, 1));
            case "http_client" -> plan.requests.driver(args);
            case "readable" -> text(args.get(0).nodes("items").stream().map(Values::string).collect(Collectors.joining()),
                    wanted == Object.class ? Reader.class : wanted);
            case "writable" -> sink(wanted);
            case "temp_path", "temp_file", "temp_folder" -> located(file(value.text("kind"), args), wanted);
            case "read_file" -> {
                Expr path = path(string(args.get(0)));
                String source = Types.source(Files.class) + ".readAllBytes(" + path.source() + "), " + CHARSET;
                yield built(String.class, source, () -> new String(Files.readAllBytes((Path) path.run()), UTF_8));
            }
            default -> null;
        };
    }

    private Class<?> named(Node export) {
        return Types.raw(Types.argument(plan.members.value(export, Object.class).type(), 0));
    }

    /** A record, which equals any other with the same components. */
    private Expr instance(Class<?> type, Node fields, List<Integer> place) {
        if (!type.isRecord()) throw new Misfit(Types.name(type) + " is no record");
        List<Expr> arguments = new ArrayList<>();
        for (RecordComponent part : type.getRecordComponents()) {
            Node given = fields.fields().getOrDefault(part.getName(), Node.lit(null));
            arguments.add(fit(given, Types.seen(part.getGenericType(), null), Plan.inside(place, arguments.size())));
        }
        Class<?>[] types = Stream.of(type.getRecordComponents()).map(RecordComponent::getType).toArray(Class[]::new);
        return new Expr(type, "new " + plan.naming(type) + "(" + joined(arguments) + ")",
                () -> Members.invoke(type.getDeclaredConstructor(types), null, Expr.run(arguments)));
    }

    private static Expr sink(Class<?> wanted) {
        if (wanted == StringBuilder.class) return built(wanted, "", StringBuilder::new);
        if (wanted == StringBuffer.class) return built(wanted, "", StringBuffer::new);
        if (OutputStream.class.isAssignableFrom(wanted)) return built(ByteArrayOutputStream.class, "", ByteArrayOutputStream::new);
        return built(StringWriter.class, "", StringWriter::new);
    }

    private static String string(Node node) {
        if (node.is("Lit") && node.scalar() instanceof String text) return text;
        throw new Misfit("a fixture needs plain text");
    }

    private static Expr path(String name) {
        if (!name.matches("[\\w.\\- /]*") || name.startsWith("/") || name.contains("..")) throw new Misfit("a bad file name");
        return new Expr(Path.class, "tempDir.resolve(\"" + name + "\")", () -> Guard.folder().resolve(name));
    }

    private Expr file(String kind, List<Node> args) {
        String name = string(args.get(0));
        Map<String, String> contents = new LinkedHashMap<>();
        Set<String> folders = new TreeSet<>(kind.equals("temp_folder") ? Set.of(name) : Set.of());
        if (kind.equals("temp_file")) contents.put(name, string(args.get(1)));
        if (kind.equals("temp_folder")) args.get(1).fields().forEach((file, text) -> contents.put(name + "/" + file, string(text)));
        contents.keySet().stream().filter(file -> file.contains("/")).forEach(file -> folders.add(file.replaceAll("/[^/]*$", "")));
        String files = Types.source(Files.class);
        folders.forEach(folder -> plan.setUp(files + ".createDirectories(" + path(folder).source() + ");"));
        contents.forEach((file, text) -> plan.setUp(files + ".write(" + path(file).source() + ", " + text(text, byte[].class).source() + ");"));
        Expr path = path(name);
        return new Expr(Path.class, path.source(), () -> {
            for (String folder : folders) Files.createDirectories(Guard.folder().resolve(folder));
            for (String file : contents.keySet()) Files.write(Guard.folder().resolve(file), contents.get(file).getBytes(UTF_8));
            return path.run();
        });
    }

    private static Expr located(Expr path, Class<?> wanted) {
        if (wanted == File.class) return new Expr(wanted, path.source() + ".toFile()", () -> ((Path) path.run()).toFile(), 1);
        if (wanted == URL.class) return new Expr(wanted, path.source() + ".toUri().toURL()", () -> ((Path) path.run()).toUri().toURL(), 2);
        return wanted == String.class ? new Expr(wanted, path.source() + ".toString()", () -> path.run().toString(), 2) : path;
    }
}
