import java.lang.management.*;
import java.lang.ref.*;
import java.nio.file.*;
import java.util.*;

/**
 * Plays a scenario on a real JVM: java FLAGS Player FILE. It takes well-formed text in lower case,
 * and prints what gcrig's tests compare, each line after "## ". The text is turned into closures
 * first, so that playing allocates only what the scenario asks for.
 */
public class Player {
    interface Step { void run() throws Exception; }
    interface Maker { Object make(int slot) throws Exception; }

    static final int NAMED = 1000;
    static final Object[] roots = new Object[2 * NAMED];
    static final int[] watched = new int[roots.length];
    static final boolean[] enqueued = new boolean[roots.length];
    static final List<String> names = new ArrayList<>();
    static final ReferenceQueue<Object> queue = new ReferenceQueue<>();
    static final MemoryPoolMXBean[] pools = ManagementFactory.getMemoryPoolMXBeans().toArray(new MemoryPoolMXBean[0]);
    static final GarbageCollectorMXBean[] collectors = ManagementFactory.getGarbageCollectorMXBeans().toArray(new GarbageCollectorMXBean[0]);
    static int unnamed = NAMED, round;
    static long ownBytes;
    static boolean asynchronous;
    static byte[] pluginFile;
    static List<Step> program;
    static volatile Object sink;

    static class Node {
        Object next;
        final byte[] payload;
        Node(int size) { payload = new byte[size]; }
    }

    /** Its weak twin is cleared with it, and can be read without counting as a use. JDK 11 has no refersTo. */
    static final class Soft extends SoftReference<Object> {
        final WeakReference<Object> twin;

        Soft(Object referent) { super(referent); twin = new WeakReference<>(referent); }
    }

    static final class Finalizable extends Node {
        final int slot;
        final boolean resurrects;
        Finalizable(int size, int slot, boolean resurrects) { super(size); this.slot = slot; this.resurrects = resurrects; }

        @Override protected void finalize() {
            boolean named = slot >= 0 && slot < NAMED;
            StringBuilder text = new StringBuilder("finalizing ").append(named ? names.get(slot) : "an object with no name");
            if (resurrects) roots[slot] = this;
            for (int i = 0; named && i < names.size(); i++)
                if (roots[i] instanceof Reference && watched[i] == slot) text.append("; ").append(state(i));
            say(text.toString());
        }
    }

    public static class Plugin {}

    static final class Loader extends ClassLoader {
        Loader() { super(null); }
        Class<?> define() { return defineClass("Player$Plugin", pluginFile, 0, pluginFile.length); }
    }

    static int slot(String name) {
        if (!names.contains(name)) names.add(name);
        return names.indexOf(name);
    }

    static int size(String text) {
        int dash = text.indexOf('-');
        if (dash > 0) return size(text.substring(0, dash)) - size(text.substring(dash + 1));
        int unit = " km".indexOf(text.charAt(text.length() - 1));
        return unit < 0 ? Integer.parseInt(text) : Integer.parseInt(text.substring(0, text.length() - 1)) << 10 * unit;
    }

    static Maker maker(Deque<String> words) {
        String kind = Character.isDigit(words.peek().charAt(0)) ? "array" : words.pop();
        if (kind.equals("loader")) return slot -> new Loader();
        if (Arrays.asList("soft", "weak", "phantom", "referent", "instance").contains(kind)) {
            if (words.peek().equals("of") || words.peek().equals("to")) words.pop();
            int of = slot(words.pop());
            asynchronous = true;
            if (kind.equals("referent")) return slot -> ((Reference<?>) roots[of]).get();
            if (kind.equals("instance")) return slot -> ((Class<?>) roots[of]).getConstructor().newInstance();
            return slot -> {
                if (slot >= 0) { watched[slot] = of; enqueued[slot] = false; }
                return kind.equals("soft") ? new Soft(roots[of])
                    : kind.equals("weak") ? new WeakReference<>(roots[of]) : new PhantomReference<>(roots[of], queue);
            };
        }
        int size = size(words.pop());
        switch (kind) {
            case "array": return slot -> new byte[size];
            case "refs": return slot -> new Object[size / 4];
            case "node": return slot -> new Node(size);
            case "interned": return slot -> new String(new byte[size], 0).intern();
            case "class":
                words.pop();
                int loader = slot(words.pop());
                return slot -> ((Loader) roots[loader]).define();
            default:
                asynchronous = true;
                return slot -> new Finalizable(size, slot, kind.equals("resurrecting"));
        }
    }

    static List<Step> block(Iterator<String> statements) {
        List<Step> steps = new ArrayList<>();
        while (statements.hasNext()) {
            String text = statements.next().trim();
            Deque<String> words = new ArrayDeque<>(Arrays.asList(text.split("\\s+")));
            String verb = words.pop();
            if (verb.equals("end")) break;
            if (!Arrays.asList("", "collector", "flags", "textbook").contains(verb)) steps.add(step(verb, words, statements));
        }
        return steps;
    }

    static int[] slots(Deque<String> words) {
        return words.stream().filter(word -> !word.equals("as") && !word.equals("to")).mapToInt(Player::slot).toArray();
    }

    static Step step(String verb, Deque<String> words, Iterator<String> statements) {
        switch (verb) {
            case "keep": {
                Maker maker = maker(words);
                int[] slots = slots(words);
                if (slots.length == 0) return () -> { roots[unnamed] = maker.make(unnamed); unnamed++; };
                return () -> { for (int slot : slots) roots[slot] = maker.make(slot); };
            }
            case "allocate": {
                Maker maker = maker(words);
                return () -> { sink = maker.make(-1); sink = null; };
            }
            case "drop": {
                if (words.peek().equals("all")) return () -> { Arrays.fill(roots, null); unnamed = NAMED; };
                int[] slots = slots(words);
                return () -> { for (int slot : slots) roots[slot] = null; };
            }
            case "link": case "unlink": {
                int[] slots = slots(words);
                return () -> {
                    Object to = slots.length > 1 ? roots[slots[1]] : null;
                    if (roots[slots[0]] instanceof Node) ((Node) roots[slots[0]]).next = to;
                    else ((Object[]) roots[slots[0]])[0] = to;
                };
            }
            case "gc": return () -> { System.gc(); settle(); };
            case "churn": {
                if (words.isEmpty()) return Player::churn;
                String text = words.getLast();
                int size = size(text);
                return () -> {
                    int churns = 0;
                    for (; used(2) < size - (256 << 10) && churns < 20; churns++) churn();
                    say("old holds " + text + " after churn " + churns);
                };
            }
            case "sleep": {
                int milliseconds = Integer.parseInt(words.pop().replace("ms", ""));
                return () -> Thread.sleep(milliseconds);
            }
            case "show": {
                int[] slots = slots(words);
                if (slots.length == 0) return () -> say("show " + used(0) + " " + used(1) + " " + used(2));
                return () -> { for (int slot : slots) say(state(slot)); };
            }
            case "say": {
                String text = String.join(" ", words);
                return () -> say(text);
            }
            case "lock": {
                int slot = slot(words.pop());
                List<Step> body = block(statements);
                return () -> { synchronized (roots[slot]) { play(body); } };
            }
            case "repeat": {
                int rounds = Integer.parseInt(words.pop());
                List<Step> body = block(statements);
                return () -> {
                    int outer = round;
                    for (round = 1; round <= rounds; round++) play(body);
                    round = outer;
                };
            }
            case "try": {
                List<Step> body = block(statements);
                return () -> {
                    int outer = round;
                    try {
                        play(body);
                    } catch (OutOfMemoryError e) {
                        say("caught: the heap is out of memory" + (round > 0 ? " in round " + round : ""));
                        round = outer;
                    }
                };
            }
            default: throw new IllegalArgumentException(verb);
        }
    }

    static void play(List<Step> steps) throws Exception { for (int i = 0; i < steps.size(); i++) steps.get(i).run(); }

    static void churn() throws Exception {
        for (long before = collections(); collections() == before; sink = null) sink = new byte[64 << 10];
        settle();
    }

    /** Gives the reference handler and the finalizer thread their turn. */
    static void settle() throws Exception {
        if (asynchronous) Thread.sleep(150);
        for (Reference<?> r; (r = queue.poll()) != null; )
            for (int i = 0; i < names.size(); i++) enqueued[i] |= roots[i] == r;
    }

    static String state(int slot) {
        String state = roots[slot] == null ? "empty" : "held";
        if (roots[slot] instanceof PhantomReference) state = enqueued[slot] ? "enqueued" : "not enqueued";
        else if (roots[slot] instanceof Soft) state = ((Soft) roots[slot]).twin.get() == null ? "cleared" : "not cleared";
        else if (roots[slot] instanceof Reference) state = ((Reference<?>) roots[slot]).get() == null ? "cleared" : "not cleared";
        return names.get(slot) + ": " + state;
    }

    static long collections() {
        long count = 0;
        for (GarbageCollectorMXBean collector : collectors) count += collector.getCollectionCount();
        return count;
    }

    /** The bytes in eden (0), the survivors (1) or old (2), less the JVM's own. */
    static long used(int space) {
        long bytes = space == 2 ? -ownBytes : 0;
        for (MemoryPoolMXBean pool : pools) {
            int which = pool.getName().contains("Eden") ? 0 : pool.getName().contains("Survivor") ? 1 : 2;
            if (pool.getType() == MemoryType.HEAP && which == space) bytes += pool.getUsage().getUsed();
        }
        return bytes;
    }

    static void say(String text) { System.out.print("## " + text + "\n"); }

    static void prepare(String file) throws Exception {
        pluginFile = Files.readAllBytes(Paths.get(Player.class.getResource("Player$Plugin.class").toURI()));
        String text = new String(Files.readAllBytes(Paths.get(file)), "UTF-8").replaceAll("#.*", "");
        program = block(Arrays.asList(text.split("[;\n]")).iterator());
        play(block(Arrays.asList("show").iterator())); // What a first use leaves behind would split a run of dead objects.
        collections();
    }

    public static void main(String[] args) throws Exception {
        prepare(args[0]);
        System.gc();
        settle();
        ownBytes = used(2);
        say("start " + ownBytes);
        play(program);
    }
}
