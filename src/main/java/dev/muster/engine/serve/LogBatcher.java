package dev.muster.engine.serve;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.muster.model.ProblemException;
import dev.muster.model.StreamPart;
import dev.muster.model.report.LogBatch;
import dev.muster.model.report.LogLine;
import dev.muster.support.Sleep;
import dev.muster.support.StreamParts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Sends one replica's lines in batches. A line waits only a moment for others. */
final class LogBatcher implements Consumer<LogLine>, AutoCloseable {
  private static final Duration LONGEST_WAIT = Duration.ofMillis(10);
  private static final int TIME_CHARACTERS = 24;

  private final String node;
  private final String service;
  private final int slot;
  private final Consumer<StreamPart> sink;
  private final List<Long> times = new ArrayList<>();
  private final List<String> lines = new ArrayList<>();
  private boolean stderr;
  private int size;
  private boolean timerRuns;

  LogBatcher(String node, String service, int slot, Consumer<StreamPart> sink) {
    this.node = node;
    this.service = service;
    this.slot = slot;
    this.sink = sink;
  }

  @Override
  public synchronized void accept(LogLine line) {
    if (size >= StreamPart.MAX_BYTES || line.stderr() != stderr) {
      flush();
    }
    stderr = line.stderr();
    times.add(line.time() == null ? 0 : NANOSECONDS.convert(Instant.EPOCH.until(line.time())));
    lines.add(line.text());
    size += line.text().length() + TIME_CHARACTERS;
    if (!timerRuns) {
      timerRuns = true;
      Thread.startVirtualThread(this::flushSoon);
    }
  }

  @Override
  public void close() {
    flush();
  }

  private void flushSoon() {
    try {
      Sleep.pause(LONGEST_WAIT);
      synchronized (this) {
        timerRuns = false;
        flush();
      }
    } catch (ProblemException e) {
      // The stream has ended, which its own thread will notice.
    }
  }

  private synchronized void flush() {
    if (!lines.isEmpty()) {
      StreamPart batch =
          StreamParts.json(
              StreamPart.Lane.OUT, new LogBatch(node, service, slot, stderr, times, lines));
      times.clear();
      lines.clear();
      size = 0;
      sink.accept(batch);
    }
  }
}
