package jstc;

import static org.objectweb.asm.Opcodes.*;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/** Routes a class's calls that reach outside the JVM through the Guard and the Machine. */
final class Guarding {
    /** `calls` matches owner.name(descriptor). With no `subject`, the arguments are the subjects. */
    private record Rule(Pattern calls, String act, String subject) {
        Rule(String calls, String act, String subject) {
            this(Pattern.compile("(" + calls + ")(\\(.*)?"), act, subject);
        }
    }

    private static final String FILE = "java/io/File\\.";
    private static final String FILES = "java/nio/file/Files\\.";
    private static final String TEMPORARY = FILE + "createTempFile|" + FILES + "createTemp\\w+";
    /** The first that matches applies. */
    private static final List<Rule> RULES = List.of(
            new Rule("java/lang/(System\\.exit|Runtime\\.(exit|halt))", "ends", "the JVM"),
            new Rule("java/lang/(ProcessBuilder\\.start\\w*|Runtime\\.exec)", "starts", "a process"),
            new Rule("java/lang/ProcessHandle\\.destroy\\w*", "signals", "a process"),
            new Rule("java/net/(Server|Datagram|Multicast)Socket\\.<init>|javax/net/.*\\.createServerSocket"
                    + "|java/nio/channels/\\w*(ServerSocket|Datagram)Channel\\.open", "listens on", "a port"),
            new Rule("java/net/(Socket\\.<init>|InetAddress\\.get(All)?ByName)"
                    + "|java/nio/channels/\\w*SocketChannel\\.open|javax/net/.*\\.createSocket", "contacts", "a host"),
            new Rule("java/net/http/HttpClient\\.send\\w*", "sends", null),
            new Rule("java/lang/System\\.(set|clear)\\w+|java/util/(Locale|TimeZone)\\.setDefault", "alters", "a setting of the JVM"),
            new Rule("java/util/prefs/Preferences\\.(user|system)\\w+", "writes", "the user's preferences"),
            new Rule("java/io/File\\w+\\.<init>\\(Ljava/io/FileDescriptor;.*", "uses", "a descriptor"),
            new Rule(TEMPORARY, "fills", null),
            new Rule(FILE + "delete\\w*|" + FILES + "delete\\w*", "deletes", null),
            new Rule(FILE + "(renameTo|set\\w+)|" + FILES + "(move|set\\w+|getFileAttributeView)", "changes", null),
            new Rule("java/(io/(FileOutputStream|FileWriter|PrintWriter|PrintStream|RandomAccessFile)|util/(Formatter|logging/FileHandler))\\.<init>"
                    + "|" + FILE + "(mkdirs?|createNewFile)|java/nio/channels/\\w*FileChannel\\.open|java/nio/file/FileSystems\\.newFileSystem"
                    + "|" + FILES + "(write\\w*|create\\w+|copy|new(Out|Byte|BufferedW)\\w+)", "writes", null),
            new Rule(FILE + "(list\\w*|get\\w+Space)|" + FILES + "(list|walk\\w*|find|newDirectoryStream|getFileStore)", "lists", null),
            new Rule(FILE + "canWrite|" + FILES + "isWritable", "asks to write", null),
            new Rule("java/(io/(FileInputStream|FileReader)|util/(zip/ZipFile|jar/JarFile))\\.<init>|java/net/URL\\.(open\\w+|getContent)"
                    + "|java/util/Scanner\\.<init>\\(Ljava/(io/File|nio/file/Path);.*"
                    + "|" + FILES + "(read(All\\w+|String)|lines|newInputStream|newBufferedReader)", "opens", null),
            new Rule(FILE + "length|" + FILES + "size", "measures", null),
            new Rule(FILE + "(exists|is(File|Directory)|lastModified|can\\w+)|" + FILES + "\\w+|java/nio/file/Path\\.toRealPath", "probes", null));
    private static final Pattern MACHINE = Pattern.compile("java/lang/(System\\.(getenv|getPropert(y|ies))"
            + "|Runtime\\.(version|availableProcessors))|java/net/InetAddress\\.getLocalHost");
    private static final Pattern MEMORY = Pattern.compile("java/lang/Runtime\\.\\w+Memory");
    private static final Pattern RESOURCE = Pattern.compile("java/lang/Class(Loader)?\\.get(System)?Resource(AsStream)?");
    private static final Pattern STANDARD_STREAM = Pattern.compile("java/io/(Print|Input)Stream\\.close");
    private static final Pattern MOVED = Pattern.compile("java/lang/(System\\.(currentTimeMillis|nanoTime)|Math\\.random)");

    private static final Map<String, Optional<Rule>> KNOWN = new ConcurrentHashMap<>(); // a framework makes the same calls many times

    private Guarding() {}

    static void guard(ClassNode type) {
        for (MethodNode method : List.copyOf(type.methods)) {
            for (AbstractInsnNode at : method.instructions.toArray()) {
                if (at instanceof MethodInsnNode call && call.owner.startsWith("java")) guard(method, call);
                if (at instanceof InvokeDynamicInsnNode lambda && lambda.bsm.getName().equals("metafactory")) bridge(type, lambda);
            }
        }
    }

    /** A reference such as File::delete has no call to guard, so it is pointed at a new method that makes the call. */
    private static void bridge(ClassNode type, InvokeDynamicInsnNode lambda) {
        Handle target = (Handle) lambda.bsmArgs[1];
        if (!target.getOwner().startsWith("java")) return;
        Type owner = Type.getObjectType(target.getOwner());
        boolean constructs = target.getTag() == H_NEWINVOKESPECIAL;
        boolean hasReceiver = !constructs && target.getTag() != H_INVOKESTATIC;
        Type[] parameters = Stream.concat(hasReceiver ? Stream.of(owner) : Stream.empty(), Stream.of(Type.getArgumentTypes(target.getDesc())))
                .toArray(Type[]::new);
        Type[] captured = Type.getArgumentTypes(lambda.desc); // these must match exactly
        System.arraycopy(captured, 0, parameters, 0, captured.length);
        Type result = constructs ? owner : Type.getReturnType(target.getDesc());
        MethodNode bridge = new MethodNode(ACC_PRIVATE | ACC_STATIC | ACC_SYNTHETIC, "jstc$" + type.methods.size(),
                Type.getMethodDescriptor(result, parameters), null, null);
        if (constructs) {
            bridge.visitTypeInsn(NEW, target.getOwner());
            bridge.visitInsn(DUP);
        }
        for (Type parameter : parameters) {
            bridge.visitVarInsn(parameter.getOpcode(ILOAD), bridge.maxLocals);
            bridge.maxLocals += parameter.getSize();
        }
        int opcode = constructs ? INVOKESPECIAL : !hasReceiver ? INVOKESTATIC : target.isInterface() ? INVOKEINTERFACE : INVOKEVIRTUAL;
        MethodInsnNode call = new MethodInsnNode(opcode, target.getOwner(), target.getName(), target.getDesc(), target.isInterface());
        bridge.instructions.add(call);
        bridge.visitInsn(result.getOpcode(IRETURN));
        if (!guard(bridge, call)) return;
        type.methods.add(bridge);
        lambda.bsmArgs = lambda.bsmArgs.clone();
        lambda.bsmArgs[1] = new Handle(H_INVOKESTATIC, type.name, bridge.name, bridge.desc, (type.access & ACC_INTERFACE) != 0);
    }

    /** Says whether the call needed it. */
    private static boolean guard(MethodNode method, MethodInsnNode call) {
        InsnList code = method.instructions;
        String name = call.owner + "." + call.name;
        Rule rule = KNOWN.computeIfAbsent(name + call.desc, key -> RULES.stream().filter(one -> one.calls().matcher(key).matches()).findFirst()).orElse(null);
        if (rule != null && rule.subject() != null) {
            code.insertBefore(call, new LdcInsnNode(rule.act()));
            code.insertBefore(call, new LdcInsnNode(rule.subject()));
            code.insertBefore(call, guardCall("refuse", "(Ljava/lang/String;Ljava/lang/String;)V"));
        } else if (rule != null) {
            inspect(method, call, rule.act());
            if (rule.act().equals("fills")) code.insert(call, showing("made"));
        } else if (STANDARD_STREAM.matcher(name).matches() && call.getOpcode() == INVOKEVIRTUAL) {
            code.insertBefore(call, showing("closes"));
        } else if (RESOURCE.matcher(name).matches()) {
            String result = Type.getReturnType(call.desc).getDescriptor();
            code.insertBefore(call, new InsnNode(DUP));
            code.insertBefore(call, new VarInsnNode(ASTORE, method.maxLocals));
            code.insert(call, guardCall("resource", "(" + result + "Ljava/lang/String;)" + result));
            code.insert(call, new VarInsnNode(ALOAD, method.maxLocals));
        } else if (MACHINE.matcher(name).matches()) {
            if (call.getOpcode() == INVOKEVIRTUAL) call.desc = "(L" + call.owner + ";" + call.desc.substring(1);
            call.setOpcode(INVOKESTATIC);
            call.owner = "jstc/Machine";
        } else if (MEMORY.matcher(name).matches()) {
            code.insert(call, new MethodInsnNode(INVOKESTATIC, "jstc/Machine", "memory", "(J)J"));
        } else {
            return move(code, call, name);
        }
        return true;
    }

    /** Hands the clock and chance to the Guard. */
    private static boolean move(InsnList code, MethodInsnNode call, String name) {
        boolean takesNothing = call.desc.startsWith("()");
        if (MOVED.matcher(name).matches()) {
            call.owner = "jstc/Guard";
        } else if (name.startsWith("java/time/") && call.name.equals("now") && !call.desc.startsWith("(Ljava/time/Clock;")) {
            String arguments = call.desc.substring(0, call.desc.indexOf(')') + 1);
            code.insertBefore(call, guardCall("clock", arguments + "Ljava/time/Clock;"));
            call.desc = "(Ljava/time/Clock;)" + call.desc.substring(arguments.length());
        } else if (name.startsWith("java/time/Clock.system")) {
            code.insert(call, guardCall("clock", "(Ljava/time/Clock;)Ljava/time/Clock;"));
        } else if (takesNothing && (name.equals("java/util/Date.<init>") || name.equals("java/util/Random.<init>"))) {
            code.insertBefore(call, guardCall(name.contains("Date") ? "currentTimeMillis" : "seed", "()J"));
            call.desc = "(J)V";
        } else if (name.equals("java/util/Calendar.getInstance")) {
            code.insert(call, guardCall("moved", "(Ljava/util/Calendar;)Ljava/util/Calendar;"));
        } else {
            return false;
        }
        return true;
    }

    /** Passes the receiver and each argument that names a file through the guard. Arguments wait in spare variables. */
    private static void inspect(MethodNode method, MethodInsnNode call, String act) {
        Type[] types = Type.getArgumentTypes(call.desc);
        InsnList list = new InsnList();
        for (int at = types.length - 1; at >= 0; at--) {
            list.add(new VarInsnNode(types[at].getOpcode(ISTORE), method.maxLocals + 2 * at));
        }
        if (call.getOpcode() == INVOKEVIRTUAL || call.getOpcode() == INVOKEINTERFACE) list.add(checking(call.owner, act));
        for (int at = 0; at < types.length; at++) {
            list.add(new VarInsnNode(types[at].getOpcode(ILOAD), method.maxLocals + 2 * at));
            String type = types[at].getClassName();
            boolean isName = at == 0 && call.name.equals("<init>") && type.equals("java.lang.String");
            if (isName || type.equals("java.io.File") || type.equals("java.nio.file.Path")) {
                list.add(checking(types[at].getInternalName(), at == 0 && call.name.equals("copy") ? "opens" : act));
            }
        }
        method.instructions.insertBefore(call, list);
    }

    private static InsnList checking(String type, String act) {
        InsnList list = new InsnList();
        list.add(new LdcInsnNode(act));
        list.add(guardCall("check", "(Ljava/lang/Object;Ljava/lang/String;)Ljava/lang/Object;"));
        list.add(new TypeInsnNode(CHECKCAST, type));
        return list;
    }

    private static InsnList showing(String method) {
        InsnList list = new InsnList();
        list.add(new InsnNode(DUP));
        list.add(guardCall(method, "(Ljava/lang/Object;)V"));
        return list;
    }

    private static MethodInsnNode guardCall(String name, String descriptor) {
        return new MethodInsnNode(INVOKESTATIC, "jstc/Guard", name, descriptor);
    }
}
