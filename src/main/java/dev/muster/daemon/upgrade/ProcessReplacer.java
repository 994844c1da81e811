package dev.muster.daemon.upgrade;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.muster.support.LibcFunction;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs another program in this process, so that systemd or a terminal sees no end and no start. */
final class ProcessReplacer {
  private static final int F_SETFD = 2;
  private static final int FD_CLOEXEC = 1;
  private static final int WNOHANG = 1;
  private static final int STANDARD_ERROR = 2;

  private ProcessReplacer() {}

  /** Returns only by throwing. The program gets the standard streams, and no other open file. */
  static void exec(List<String> command, Map<String, String> environment) throws IOException {
    LibcFunction execve =
        new LibcFunction(
            "execve",
            "cannot run " + command.getFirst(),
            FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS));
    LibcFunction fcntl =
        new LibcFunction(
            "fcntl",
            "cannot mark a file",
            FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT),
            Linker.Option.firstVariadicArg(2));
    List<String> variables =
        environment.entrySet().stream().map(each -> each.getKey() + "=" + each.getValue()).toList();
    try (Arena arena = Arena.ofConfined();
        Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
      open.map(link -> Integer.parseInt(String.valueOf(link.getFileName())))
          .filter(descriptor -> descriptor > STANDARD_ERROR)
          .forEach(descriptor -> fcntl.attempt(descriptor, F_SETFD, FD_CLOEXEC));
      execve.call(
          arena.allocateFrom(command.getFirst()), array(arena, command), array(arena, variables));
    }
  }

  /** Keeps the children of the program that ran here before from staying as zombies. */
  static void reapInheritedChildren() {
    ProcessHandle.current()
        .children()
        .forEach(child -> {
          var _ = child.onExit().thenRun(() -> reap(child));
        });
  }

  private static void reap(ProcessHandle child) {
    new LibcFunction(
            "waitpid", "cannot wait", FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT))
        .attempt((int) child.pid(), MemorySegment.NULL, WNOHANG);
  }

  /** The last pointer is left null. */
  private static MemorySegment array(Arena arena, List<String> words) {
    MemorySegment pointers = arena.allocate(ADDRESS, words.size() + 1L);
    for (int index = 0; index < words.size(); index++) {
      pointers.setAtIndex(ADDRESS, index, arena.allocateFrom(words.get(index)));
    }
    return pointers;
  }
}
