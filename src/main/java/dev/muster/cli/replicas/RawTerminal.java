package dev.muster.cli.replicas;

import dev.muster.cli.session.CallerInterruptAndTerminal;
import dev.muster.cli.session.TerminalMode;
import dev.muster.model.ProblemException;
import dev.muster.model.plan.TerminalSize;
import dev.muster.support.Sleep;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;

/** Keeps the user's terminal in raw mode for a remote command, and passes on changes of size. */
final class RawTerminal implements AutoCloseable {
  private static final Duration SIZE_POLL = Duration.ofMillis(100);

  private final TerminalMode mode;
  private final Thread watcher;

  RawTerminal(CallerInterruptAndTerminal caller, Consumer<TerminalSize> onResize)
      throws IOException {
    mode = TerminalMode.raw(caller);
    watcher = Thread.ofPlatform().daemon().start(() -> watch(caller, onResize));
  }

  /** Polls the size, since Java has no supported way to receive resize signals. */
  private static void watch(CallerInterruptAndTerminal caller, Consumer<TerminalSize> onResize) {
    try {
      for (TerminalSize last = TerminalMode.size(caller); true; Sleep.pause(SIZE_POLL)) {
        TerminalSize now = TerminalMode.size(caller);
        if (!now.equals(last)) {
          onResize.accept(now);
          last = now;
        }
      }
    } catch (IOException | ProblemException e) {
      // The command or the terminal has gone.
    }
  }

  @Override
  public void close() {
    watcher.interrupt();
    mode.close();
  }
}
