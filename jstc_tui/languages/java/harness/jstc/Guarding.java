package jstc;

import static org.objectweb.asm.Opcodes.*;

import java.util.Map;
import java.util.regex.Pattern;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/** Routes a class's calls that reach outside the JVM through the Guard. */
final class Guarding {
    private static final Map<Pattern, String> REFUSED = Map.of(
            Pattern.compile("java/lang/(System\\.exit|Runtime\\.(exit|halt))"), "exits the JVM",
            Pattern.compile("java/lang/(ProcessBuilder\\.start.*|Runtime\\.exec|ProcessHandle\\.destroy.*)"),
            "starts or ends a process",
            Pattern.compile("java/net/((Server|Datagram|Multicast)?Socket\\.<init>|InetAddress\\.get(All)?ByName"
                    + "|http/HttpClient\\.send.*)|java/nio/channels/\\w*(Socket|Datagram)Channel\\.open"
                    + "|javax/net/.*\\.create(Server)?Socket"), "uses the network",
            Pattern.compile("java/lang/System\\.(set|clear)\\w+|java/util/(Locale|TimeZone)\\.setDefault"),
            "changes what all tests share");
    private static final Pattern WRITES = Pattern.compile(
            "java/io/(FileOutputStream|FileWriter|PrintWriter|PrintStream|RandomAccessFile)\\.<init>"
            + "|java/io/File\\.(delete.*|mkdirs?|createNewFile|renameTo|set.*)|java/nio/channels/FileChannel\\.open"
            + "|java/nio/file/Files\\.(write.*|delete.*|create.*|move|copy|set.*|new(Out|Byte|BufferedW).*)");
    private static final Pattern READS = Pattern.compile(
            "java/io/(FileInputStream|FileReader)\\.<init>|java/io/File\\.(list.*|exists|is(File|Directory)|length)"
            + "|java/nio/file/Files\\..*|java/net/URL\\.(open.*|getContent)");

    private Guarding() {}

    static void guard(ClassNode type) {
        for (MethodNode method : type.methods) {
            for (AbstractInsnNode at : method.instructions.toArray()) {
                if (at instanceof MethodInsnNode call && call.owner.startsWith("java")) guard(method, call);
            }
        }
    }

    private static void guard(MethodNode method, MethodInsnNode call) {
        InsnList code = method.instructions;
        String name = call.owner + "." + call.name;
        REFUSED.forEach((pattern, what) -> {
            if (!pattern.matcher(name).matches()) return;
            code.insertBefore(call, new LdcInsnNode(what));
            code.insertBefore(call, guardCall("refuse", "(Ljava/lang/String;)V"));
        });
        boolean takesNothing = call.desc.startsWith("()");
        if (WRITES.matcher(name).matches()) {
            inspect(method, call, "writes");
        } else if (READS.matcher(name).matches()) {
            inspect(method, call, "reads");
        } else if (name.equals("java/lang/System.currentTimeMillis") || name.equals("java/lang/Math.random")) {
            call.owner = "jstc/Guard";
        } else if (name.startsWith("java/time/") && call.name.equals("now") && takesNothing) {
            code.insertBefore(call, guardCall("clock", "()Ljava/time/Clock;"));
            call.desc = "(Ljava/time/Clock;" + call.desc.substring(1);
        } else if (takesNothing && (name.equals("java/util/Date.<init>") || name.equals("java/util/Random.<init>"))) {
            code.insertBefore(call, guardCall(name.contains("Date") ? "currentTimeMillis" : "seed", "()J"));
            call.desc = "(J)V";
        } else if (name.equals("java/util/Calendar.getInstance")) {
            code.insert(call, guardCall("moved", "(Ljava/util/Calendar;)Ljava/util/Calendar;"));
        }
    }

    /** Shows the guard the receiver and each argument that names a file. Arguments wait in spare variables. */
    private static void inspect(MethodNode method, MethodInsnNode call, String check) {
        Type[] types = Type.getArgumentTypes(call.desc);
        InsnList list = new InsnList();
        for (int at = types.length - 1; at >= 0; at--) {
            list.add(new VarInsnNode(types[at].getOpcode(ISTORE), method.maxLocals + 2 * at));
        }
        if (call.getOpcode() == INVOKEVIRTUAL) show(list, check);
        for (int at = 0; at < types.length; at++) {
            list.add(new VarInsnNode(types[at].getOpcode(ILOAD), method.maxLocals + 2 * at));
            String type = types[at].getClassName();
            boolean isName = at == 0 && call.name.equals("<init>") && type.equals("java.lang.String");
            if (isName || type.equals("java.io.File") || type.equals("java.nio.file.Path")) show(list, check);
        }
        method.instructions.insertBefore(call, list);
    }

    private static void show(InsnList list, String check) {
        list.add(new InsnNode(DUP));
        list.add(guardCall(check, "(Ljava/lang/Object;)V"));
    }

    private static MethodInsnNode guardCall(String name, String descriptor) {
        return new MethodInsnNode(INVOKESTATIC, "jstc/Guard", name, descriptor);
    }
}
