package arena_eaai;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;

/** Speaks the plain protocol for one player, at one table: many keep their state in statics. */
public final class Adapter {
    private static final int LONGEST_TRACEBACK = 4000;
    private static final PrintStream ARENA = System.out;

    private final Class<?> playerClass;
    private Player player;
    private Game game;

    private Adapter(String className) throws ReflectiveOperationException {
        playerClass = find(className);
        if (Player.interfaceOf(playerClass) == null) {
            throw refuse(className + " does not implement GinRummyPlayer.");
        }
        player = newPlayer();
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(System.err); // whatever the player prints goes to its log
        Adapter adapter = start(arguments[0]);
        say("\"tables\":1");
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            adapter.handle(Json.parse(line));
        }
        System.exit(0); // even if the player has threads of its own
    }

    private static Adapter start(String name) {
        try {
            return new Adapter(name);
        } catch (ClassNotFoundException missing) {
            throw refuse("There is no class " + name + " on the classpath in bot.toml."
                    + " Name a compiled class, with its package.");
        } catch (NoClassDefFoundError missing) {
            throw refuse(name + " needs " + missing.getMessage()
                    + ", which is not on the classpath in bot.toml.");
        } catch (NoSuchMethodException missing) {
            throw refuse(name + " needs a constructor that takes no arguments.");
        } catch (ReflectiveOperationException | LinkageError error) {
            throw refuse(name + " could not be started:\n" + traceback(unwrap(error)));
        }
    }

    private static Class<?> find(String className) throws ClassNotFoundException {
        try {
            return Class.forName(className);
        } catch (ClassNotFoundException missing) {
            return Class.forName("ginrummy." + className);
        }
    }

    private Player newPlayer() throws ReflectiveOperationException {
        return new Player(playerClass, Player.interfaceOf(playerClass));
    }

    private void handle(Json message) {
        try {
            if (message.is("type", "start")) {
                checkRules(message.get("rules"));
            } else if (message.is("type", "request")) {
                // Made here, since only a failure to answer a request forfeits at once.
                if (player == null) player = newPlayer();
                if (game == null) game = new Game(player);
                say(tableOf(message) + game.answer(message));
            } else if (message.is("type", "end") && game != null) {
                game.hear(message.get("events"));
                game = null;
                // A player knows that a game is over only by its score.
                if (!message.is("ending", "target")) player = null;
            }
        } catch (ReflectiveOperationException | RuntimeException | LinkageError wrapped) {
            game = null;
            player = null;
            Throwable error = unwrap(wrapped);
            say(tableOf(message)
                    + "\"error\":" + Json.quote("threw " + error.getClass().getSimpleName())
                    + ",\"traceback\":" + Json.quote(traceback(error)));
        }
    }

    private static void checkRules(Json rules) {
        String needs = "An EAAI-2021 player needs a knock limit of 10, but ";
        if (rules.is("oklahoma", "true")) throw refuse(needs + "in Oklahoma the upcard sets it.");
        if (!rules.is("knock_limit", "10")) {
            throw refuse(needs + "these rules have " + rules.get("knock_limit").text + ".");
        }
    }

    /** Never returns; the result only lets a caller write `throw`. */
    private static Error refuse(String why) {
        say("\"error\":" + Json.quote(why));
        System.exit(1);
        return new AssertionError(why);
    }

    private static Throwable unwrap(Throwable error) {
        return error instanceof InvocationTargetException ? error.getCause() : error;
    }

    private static String traceback(Throwable error) {
        StringWriter written = new StringWriter();
        error.printStackTrace(new PrintWriter(written));
        String own = written.toString().replaceAll("\tat (arena_eaai\\.|.*\\.reflect\\.).*\\R", "");
        return own.substring(0, Math.min(own.length(), LONGEST_TRACEBACK)).trim();
    }

    private static String tableOf(Json message) {
        return "\"table\":" + message.get("table").text + ",";
    }

    private static void say(String fields) {
        ARENA.println("{" + fields + "}");
        ARENA.flush();
    }
}
