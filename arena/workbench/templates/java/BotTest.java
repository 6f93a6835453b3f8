// Run it in this folder with: javac Bot.java BotTest.java, and then: java BotTest
import java.util.List;

public class BotTest {
    public static void main(String[] args) {
        List<String> hand = List.of("AC 2C 3C 4C 7D 7H 7S JH QH 9S".split(" "));
        expect("take", Bot.chooseMove("draw", hand, "KH", List.of("take", "stock")));

        List<String> legal = Bot.with(hand, "knock 9S");
        expect("knock 9S", Bot.chooseMove("discard", Bot.with(hand, "KH"), "KH", legal));
        System.out.println("OK");
    }

    static void expect(String wanted, String move) {
        if (!move.equals(wanted)) throw new AssertionError("wanted " + wanted + ", got " + move);
    }
}
