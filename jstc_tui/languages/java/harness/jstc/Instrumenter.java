package jstc;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/** Adds probes to the project's classes: lines, the arms of every jump and switch, and switchable mutants. */
final class Instrumenter {
    /** `file` is the source's path below its root. A function's `arm` is its name. */
    record Goal(String kind, String file, int line, String construct, String arm) {}

    private static final Set<String> TEXT_TESTS =
            Set.of("equals", "equalsIgnoreCase", "startsWith", "endsWith", "contains", "indexOf");
    private static final Set<Integer> ARITHMETIC = Set.of(IADD, ISUB, IMUL, IDIV, IREM);

    final List<Goal> goals = new ArrayList<>();
    final Map<String, Integer> entries = new HashMap<>(); // class.name(descriptor) -> the goal of entering it
    private final Map<String, Integer> statements = new HashMap<>(); // class:line -> its goal
    private final Set<String> unchanging = new HashSet<>(Set.of(
            "java/lang/String", "java/lang/Class", "java/lang/Character", "java/lang/Integer", "java/lang/Boolean",
            "java/util/regex/Pattern", "java/math/BigDecimal", "java/nio/charset/Charset",
            "java/util/logging/Logger", "org/slf4j/Logger", "org/apache/logging/log4j/Logger", "org/apache/commons/logging/Log"));
    private final Set<String> project = new HashSet<>();
    private final Map<String, List<String>> written; // as the manifest has it
    private String file;
    private int line;
    private InsnList code;
    private Counted counted;
    private int next; // the id of the next goal, which is an old one for a copied instruction

    Instrumenter(List<ClassNode> classes, Map<String, List<String>> written) {
        this.written = written;
        for (ClassNode type : classes) {
            project.add(type.name);
            if (type.fields.stream().allMatch(this::isUnchanging)) unchanging.add(type.name);
        }
    }

    private boolean isUnchanging(FieldNode field) {
        return (field.access & ACC_STATIC) != 0 || ((field.access & ACC_FINAL) != 0 && !field.desc.contains("java/util/"));
    }

    boolean isUnchanging(Class<?> type) {
        return type.isPrimitive() || unchanging.contains(Type.getInternalName(type));
    }

    /** Null outside the project. */
    Integer statementAt(StackTraceElement frame) {
        return statements.get(frame.getClassName().replace('.', '/') + ":" + frame.getLineNumber());
    }

    static String fileOf(ClassNode type) {
        return type.name.substring(0, type.name.lastIndexOf('/') + 1) + type.sourceFile;
    }

    void instrument(ClassNode type) {
        if ((type.access & ACC_SYNTHETIC) != 0) return;
        file = fileOf(type);
        for (MethodNode method : type.methods) {
            code = method.instructions;
            counted = new Counted(type, method);
            boolean isHidden = (method.access & (ACC_SYNTHETIC | ACC_PRIVATE)) != 0 && Stream.of(code.toArray()).noneMatch(counted::has);
            boolean ofEnum = (type.access & ACC_ENUM) != 0 && method.name.matches("values|valueOf|<init>");
            if (method.name.equals("<clinit>")) initialiser();
            else if (code.size() > 0 && !isHidden && !ofEnum && !isRecordBoilerplate() && !isGenerated(type, method)) method(type, method);
        }
    }

    /** By an annotation processor. Local classes and lambdas are in no list of members, and inner classes' constructors take more. */
    private boolean isGenerated(ClassNode type, MethodNode method) {
        if (written.isEmpty() || type.name.matches(".*\\$\\d.*")) return false;
        List<String> members = written.get(type.name.replace('/', '.'));
        if (members == null) return true;
        boolean isInner = type.innerClasses.stream().anyMatch(one -> one.name.equals(type.name) && (one.access & ACC_STATIC) == 0);
        int count = Type.getArgumentCount(method.desc) - (isInner && method.name.equals("<init>") ? 1 : 0);
        return (method.access & ACC_SYNTHETIC) == 0 && !members.contains(method.name + "/" + count);
    }

    private boolean isRecordBoilerplate() {
        for (AbstractInsnNode at : code) {
            if (at instanceof InvokeDynamicInsnNode call && call.bsm.getOwner().endsWith("/ObjectMethods")) return true;
        }
        return false;
    }

    private void initialiser() {
        for (AbstractInsnNode at : code.toArray()) {
            if (at.getOpcode() == RETURN) code.insertBefore(at, probe("initialising", "(I)V", -1));
        }
        code.insert(probe("initialising", "(I)V", 1));
    }

    private void method(ClassNode type, MethodNode method) {
        Set<Integer> lines = new HashSet<>();
        Map<Integer, Integer> lineGoals = new HashMap<>();
        Map<AbstractInsnNode, Integer> firstGoals = new HashMap<>();
        AbstractInsnNode[] original = code.toArray();
        line = 0;
        for (AbstractInsnNode at : original) {
            if (at instanceof LineNumberNode number && line == 0) line = number.line;
        }
        int entry = goal("function", "", method.name);
        entries.put(type.name + "." + method.name + method.desc, entry);
        boolean isConstructor = method.name.equals("<init>");
        InsnList opening = probe("hit", "(I)V", entry);
        if (method.desc.endsWith("V") && !isConstructor) opening.add(skipping(goal("mutant", "", "do nothing")));
        AbstractInsnNode previous = null;
        for (AbstractInsnNode at : original) {
            if (at instanceof LineNumberNode number) lines.add(line = number.line);
            if (at.getOpcode() < 0) continue;
            if (counted.has(at) && lines.remove(line)) {
                InsnList hit = probe("hit", "(I)V", lineGoals.computeIfAbsent(line, key -> goal("statement", "", "")));
                statements.put(type.name + ":" + line, lineGoals.get(line));
                // Frames name an object under construction by the label of its NEW, so nothing may come between.
                if (at.getOpcode() == NEW) code.insert(at, hit);
                else code.insertBefore(at, hit);
            }
            watch(at, previous, isConstructor);
            next = firstGoals.computeIfAbsent(counted.original(at), key -> goals.size());
            if (counted.has(at)) instruction(at, Type.getReturnType(method.desc));
            next = goals.size();
            previous = at;
        }
        code.insert(opening);
    }

    private void instruction(AbstractInsnNode at, Type returns) {
        int opcode = at.getOpcode();
        if (at instanceof JumpInsnNode jump && opcode != GOTO && opcode != JSR) {
            jump(jump);
        } else if (at instanceof LookupSwitchInsnNode lookup) {
            table(at, lookup.keys, lookup.labels, lookup.dflt);
        } else if (at instanceof TableSwitchInsnNode table) {
            table(at, IntStream.rangeClosed(table.min, table.max).boxed().toList(), table.labels, table.dflt);
        } else if (ARITHMETIC.contains(opcode)) {
            code.insertBefore(at, probe("arithmetic", "(IIII)I", opcode, goal("mutant", "", "another operator")));
            code.remove(at);
        } else if (opcode == IRETURN || opcode == LRETURN || opcode == DRETURN || opcode == ARETURN) {
            String type = opcode == ARETURN ? "Ljava/lang/Object;" : opcode == IRETURN ? "I" : returns.getDescriptor();
            code.insertBefore(at, probe("result", "(" + type + "I)" + type, goal("mutant", "", "another result")));
            if (opcode == ARETURN) code.insertBefore(at, new TypeInsnNode(CHECKCAST, returns.getInternalName()));
        }
    }

    /** Probes that are no goals: they tell of errors, of changed state and of values that were compared. */
    private void watch(AbstractInsnNode at, AbstractInsnNode previous, boolean inConstructor) {
        int opcode = at.getOpcode();
        boolean isSupplied = opcode == ARETURN && previous instanceof MethodInsnNode maker && maker.name.equals("<init>"); // as to orElseThrow
        if (isSupplied || (opcode == ATHROW && previous instanceof MethodInsnNode)) {
            before(at, DUP, probe("own", "(Ljava/lang/Object;)V"));
        } else if (opcode == PUTFIELD && !inConstructor) {
            code.insertBefore(at, probe("wrote", "()V"));
        } else if (at instanceof FieldInsnNode field && mayChangeStatics(field)) {
            code.insertBefore(at, probe("touchedStatic", "()V"));
            if (opcode == PUTSTATIC) code.insertBefore(at, probe("wroteStatic", "()V"));
        } else if (at instanceof MethodInsnNode call && compares(call)) {
            before(at, DUP2, probe("compared", "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/String;)V", call.name));
        }
    }

    private static boolean compares(MethodInsnNode call) {
        if (call.owner.equals("java/lang/String")) return TEXT_TESTS.contains(call.name) && call.desc.matches("\\(L[^;]+;\\).");
        return call.name.equals("equals") && call.owner.matches("java/(util/Objects|lang/(Integer|Long))");
    }

    private boolean mayChangeStatics(FieldInsnNode field) {
        if (field.getOpcode() != GETSTATIC) return field.getOpcode() == PUTSTATIC;
        boolean isValue = field.desc.length() == 1 || unchanging.contains(Type.getType(field.desc).getInternalName());
        return project.contains(field.owner) && !isValue && !field.name.startsWith("$");
    }

    /** javac jumps when the condition as written is false, so falling through is its true arm. */
    private void jump(JumpInsnNode jump) {
        int opcode = jump.getOpcode();
        int id = goal("branch", "if", "true");
        goal("branch", "if", "false");
        goal("mutant", "if", "the opposite condition");
        if (opcode <= IF_ICMPLE) {
            int relation = (opcode - IFEQ) % 6;
            if (relation > 1) goal("mutant", "if", "a moved boundary");
            if (opcode <= IFLE) code.insertBefore(jump, new InsnNode(ICONST_0));
            code.insertBefore(jump, probe("compare", "(IIII)Z", relation, id));
        } else {
            if (opcode >= IFNULL) code.insertBefore(jump, new InsnNode(ACONST_NULL));
            int relation = opcode == IFNULL || opcode == IF_ACMPEQ ? 0 : 1;
            code.insertBefore(jump, probe("same", "(Ljava/lang/Object;Ljava/lang/Object;II)Z", relation, id));
        }
        jump.setOpcode(IFNE);
    }

    private void table(AbstractInsnNode at, List<Integer> keys, List<LabelNode> labels, LabelNode otherwise) {
        Map<LabelNode, Integer> arms = new LinkedHashMap<>();
        int id = next;
        arms.put(otherwise, counted.isExhaustive(at) ? id : goal("branch", "switch", "default"));
        labels.forEach(label -> arms.computeIfAbsent(label, key -> goal("branch", "switch", "case " + arms.size())));
        if (next == id) return; // it has one way to go
        Probes.TABLES.put(id, new Probes.Table(keys, labels.stream().map(arms::get).toList(), id));
        before(at, DUP, probe("choose", "(II)V", id));
    }

    private static InsnList skipping(int mutant) {
        LabelNode body = new LabelNode();
        InsnList list = probe("on", "(I)Z", mutant);
        list.add(new JumpInsnNode(IFEQ, body));
        list.add(new InsnNode(RETURN));
        list.add(body);
        list.add(new FrameNode(F_SAME, 0, null, 0, null));
        list.add(new InsnNode(NOP));
        return list;
    }

    private void before(AbstractInsnNode at, int duplicate, InsnList probe) {
        probe.insert(new InsnNode(duplicate));
        code.insertBefore(at, probe);
    }

    private static InsnList probe(String name, String descriptor, Object... constants) {
        InsnList list = new InsnList();
        for (Object constant : constants) list.add(new LdcInsnNode(constant));
        list.add(new MethodInsnNode(INVOKESTATIC, "jstc/Probes", name, descriptor));
        return list;
    }

    private int goal(String kind, String construct, String arm) {
        if (next == goals.size()) goals.add(new Goal(kind, file, line, construct, arm));
        return next++;
    }
}
