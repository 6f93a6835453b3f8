package arena_eaai;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The user's player. It is reached by reflection alone, so we compile against none of its code. */
final class Player {
    private final Object instance;
    private final Map<String, Method> methods = new HashMap<>();
    private final Class<?> cardClass;
    /** Players compare cards with ==, so only the Card class's own 52 objects will do. */
    private final Map<String, Object> cards = new HashMap<>();

    Player(Class<?> playerClass, Class<?> playerInterface) throws ReflectiveOperationException {
        for (Method method : playerInterface.getMethods()) methods.put(method.getName(), method);
        cardClass = methods.get("getDiscard").getReturnType();
        for (Object card : (Object[]) cardClass.getField("allCards").get(null)) {
            cards.put(card.toString(), card);
        }
        Constructor<?> constructor = playerClass.getDeclaredConstructor();
        constructor.setAccessible(true);
        instance = constructor.newInstance();
    }

    /** The GinRummyPlayer interface that a class implements, in whichever package, or null. */
    static Class<?> interfaceOf(Class<?> type) {
        if (type == null) return null;
        if (type.isInterface() && type.getSimpleName().equals("GinRummyPlayer")) return type;
        for (Class<?> parent : type.getInterfaces()) {
            Class<?> found = interfaceOf(parent);
            if (found != null) return found;
        }
        return interfaceOf(type.getSuperclass());
    }

    Object call(String method, Object... arguments) throws ReflectiveOperationException {
        return methods.get(method).invoke(instance, arguments);
    }

    /** Null for "null", a card that is hidden. */
    Object card(String name) {
        return cards.get(name);
    }

    ArrayList<Object> cardList(List<String> names) {
        ArrayList<Object> list = new ArrayList<>();
        for (String name : names) list.add(card(name));
        return list;
    }

    Object cardArray(List<String> names) {
        return cardList(names).toArray((Object[]) Array.newInstance(cardClass, 0));
    }
}
