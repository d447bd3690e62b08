import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Serves requests from the JVM's own threads, through iskra's C API and with no native glue.
 *
 * <p>java --enable-native-access=ALL-UNNAMED Serve.java PATH/TO/libiskra.so
 */
public class Serve {
  static final String SCHEMA = "cart ARRAY<STRUCT<price: DOUBLE, qty: INT>>, visits INT";
  static final String LIST = """
      aggregate(cart, 0D, (sum, item) -> sum + item.price * item.qty) AS total,
      total / visits AS per_visit""";

  /** The functions of iskra_c.h that this program calls. */
  static final class Library {
    final MethodHandle contextNew, contextFree, setCompile, setEvaluate, valueToJson, valueFree, textFree, errorMessage, errorFree;

    Library(Path path) {
      SymbolLookup symbols = SymbolLookup.libraryLookup(path, Arena.global());
      FunctionDescriptor free = FunctionDescriptor.ofVoid(ADDRESS);
      contextNew = find(symbols, "iskra_context_new", FunctionDescriptor.of(ADDRESS, ADDRESS, JAVA_LONG, ADDRESS));
      contextFree = find(symbols, "iskra_context_free", free);
      setCompile = find(symbols, "iskra_set_compile_list",
          FunctionDescriptor.of(ADDRESS, ADDRESS, ADDRESS, ADDRESS, ADDRESS, ADDRESS));
      setEvaluate = find(symbols, "iskra_set_evaluate_json",
          FunctionDescriptor.of(ADDRESS, ADDRESS, ADDRESS, JAVA_LONG, ADDRESS, ADDRESS, ADDRESS));
      valueToJson = find(symbols, "iskra_value_to_json", FunctionDescriptor.of(ADDRESS, ADDRESS, ADDRESS));
      valueFree = find(symbols, "iskra_value_free", free);
      textFree = find(symbols, "iskra_text_free", free);
      errorMessage = find(symbols, "iskra_error_message", FunctionDescriptor.of(ADDRESS, ADDRESS));
      errorFree = find(symbols, "iskra_error_free", free);
    }

    static MethodHandle find(SymbolLookup symbols, String name, FunctionDescriptor signature) {
      return Linker.nativeLinker().downcallHandle(symbols.find(name).orElseThrow(), signature);
    }

    static String text(MemorySegment pointer) {
      return pointer.reinterpret(Long.MAX_VALUE).getString(0);
    }

    void check(MemorySegment error) throws Throwable {
      if (error.equals(NULL)) return;
      String message = text((MemorySegment) errorMessage.invokeExact(error));
      errorFree.invokeExact(error);
      throw new IllegalArgumentException(message);
    }

    /** The set lives as long as the program. */
    MemorySegment compile(String list, String schema) throws Throwable {
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment out = arena.allocate(ADDRESS);
        MemorySegment options = arena.allocateFrom(ADDRESS, arena.allocateFrom("mode=ansi"));
        check((MemorySegment) contextNew.invokeExact(options, 1L, out));
        MemorySegment context = out.get(ADDRESS, 0);
        try {
          check((MemorySegment) setCompile.invokeExact(context, arena.allocateFrom(list), arena.allocateFrom(schema), NULL, out));
          return out.get(ADDRESS, 0);
        } finally {
          contextFree.invokeExact(context);
        }
      }
    }

    /** JSON in, JSON out. */
    String evaluate(MemorySegment set, String request) throws Throwable {
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment out = arena.allocate(ADDRESS);
        MemorySegment bytes = arena.allocateFrom(request);
        check((MemorySegment) setEvaluate.invokeExact(set, bytes, bytes.byteSize() - 1, NULL, out, NULL));
        MemorySegment values = out.get(ADDRESS, 0);
        MemorySegment error = (MemorySegment) valueToJson.invokeExact(values, out);
        valueFree.invokeExact(values);
        check(error);
        String answer = text(out.get(ADDRESS, 0));
        textFree.invokeExact(out.get(ADDRESS, 0));
        return answer;
      }
    }
  }

  interface Work {
    String run() throws Throwable;
  }

  static Future<String> submit(ExecutorService threads, Work work) {
    return threads.submit(() -> {
      try {
        return work.run();
      } catch (Throwable error) {
        return error.getMessage();
      }
    });
  }

  static void expect(Future<String> answer, String start) throws Exception {
    if (!answer.get().startsWith(start)) throw new AssertionError(answer.get() + " does not start with " + start);
  }

  public static void main(String[] arguments) throws Throwable {
    Library iskra = new Library(Path.of(arguments[0]));
    MemorySegment features = iskra.compile(LIST, SCHEMA);
    String request = "{\"cart\": [{\"price\": 2.5, \"qty\": %d}], \"visits\": %d}";

    // iskra runs on the caller's stack, and needs up to 1 MiB of it for the deepest expression that it takes.
    var factory = Thread.ofPlatform().stackSize(2 << 20).factory();
    try (ExecutorService threads = Executors.newFixedThreadPool(4, factory)) {
      var answers = new ArrayList<Future<String>>();
      for (int qty = 0; qty < 1000; qty++) {
        String body = request.formatted(qty, 2);
        answers.add(submit(threads, () -> iskra.evaluate(features, body)));
      }
      for (int qty = 0; qty < answers.size(); qty++) expect(answers.get(qty), "{\"total\":" + 2.5 * qty + ",");
      System.out.println(answers.get(4).get());

      expect(submit(threads, () -> iskra.evaluate(features, request.formatted(1, 0))), "[DIVIDE_BY_ZERO]");
      String deep = "abs(".repeat(490) + "visits" + ")".repeat(490) + " AS deep";
      expect(submit(threads, () -> iskra.evaluate(iskra.compile(deep, SCHEMA), request.formatted(1, -7))), "{\"deep\":7}");
    }
  }
}
