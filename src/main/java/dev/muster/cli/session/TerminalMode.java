package dev.muster.cli.session;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.muster.model.plan.TerminalSize;
import dev.muster.support.LibcFunction;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/** Changes the mode of the user's terminal until it is closed, or the command is interrupted. */
public final class TerminalMode implements AutoCloseable {
  private static final int STANDARD_INPUT = 0;
  private static final long TIOCGWINSZ = 0x5413;
  private static final int TCSADRAIN = 1;
  private static final int ECHO = 010;

  /** The offset of {@code c_lflag} in {@code termios}. */
  private static final int LOCAL_FLAGS = 12;

  /** O_RDWR, O_NOCTTY and O_CLOEXEC. */
  private static final int OPEN_FLAGS = 02 | 0400 | 02000000;

  /** More than the C library's {@code termios} takes. */
  private static final int TERMIOS_BYTES = 256;

  private static final LibcFunction IOCTL =
      function(
          "ioctl",
          FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, ADDRESS),
          Linker.Option.firstVariadicArg(2));
  private static final LibcFunction GET =
      function("tcgetattr", FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS));
  private static final LibcFunction SET =
      function("tcsetattr", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS));
  private static final LibcFunction OPEN =
      function(
          "open",
          FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT),
          Linker.Option.firstVariadicArg(2));
  private static final LibcFunction CLOSE =
      function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT));
  private static final LibcFunction MAKE_RAW =
      function("cfmakeraw", FunctionDescriptor.ofVoid(ADDRESS));

  private final MemorySegment settings = Arena.ofAuto().allocate(TERMIOS_BYTES, Integer.BYTES);
  private final CallerInterruptAndTerminal.Registration restorer;
  private final int descriptor;
  private boolean closed;

  private TerminalMode(CallerInterruptAndTerminal caller, boolean raw) throws IOException {
    descriptor = open(caller);
    GET.call(descriptor, settings);
    restorer = caller.onInterrupt(this::restore);
    MemorySegment changed =
        Arena.ofAuto().allocate(TERMIOS_BYTES, Integer.BYTES).copyFrom(settings);
    if (raw) {
      MAKE_RAW.call(changed);
    } else {
      changed.set(JAVA_INT, LOCAL_FLAGS, changed.get(JAVA_INT, LOCAL_FLAGS) & ~ECHO);
    }
    SET.call(descriptor, TCSADRAIN, changed);
  }

  public static TerminalMode raw(CallerInterruptAndTerminal caller) throws IOException {
    return new TerminalMode(caller, true);
  }

  /** Unlike {@link java.io.Console}, this also works while standard output is redirected. */
  public static TerminalMode withoutEcho(CallerInterruptAndTerminal caller) throws IOException {
    return new TerminalMode(caller, false);
  }

  public static TerminalSize size(CallerInterruptAndTerminal caller) throws IOException {
    int terminal = open(caller);
    MemorySegment size = Arena.ofAuto().allocate(JAVA_CHAR, 4);
    try {
      IOCTL.call(terminal, TIOCGWINSZ, size);
    } finally {
      release(terminal);
    }
    char[] numbers = size.toArray(JAVA_CHAR);
    return numbers[0] == 0 ? new TerminalSize(24, 80) : new TerminalSize(numbers[0], numbers[1]);
  }

  private static int open(CallerInterruptAndTerminal caller) throws IOException {
    Path device = caller.terminal().orElse(null);
    return device == null
        ? STANDARD_INPUT
        : OPEN.call(Arena.ofAuto().allocateFrom(device.toString()), OPEN_FLAGS);
  }

  private static void release(int descriptor) throws IOException {
    if (descriptor != STANDARD_INPUT) {
      CLOSE.call(descriptor);
    }
  }

  private static LibcFunction function(
      String name, FunctionDescriptor type, Linker.Option... options) {
    return new LibcFunction(name, "standard input is not a terminal", type, options);
  }

  private synchronized void restore() {
    if (closed) {
      return;
    }
    closed = true;
    try {
      try {
        SET.call(descriptor, TCSADRAIN, settings);
      } finally {
        release(descriptor);
      }
    } catch (IOException e) {
      // There is no terminal left to restore.
    }
  }

  @Override
  public void close() {
    restore();
    restorer.close();
  }
}
