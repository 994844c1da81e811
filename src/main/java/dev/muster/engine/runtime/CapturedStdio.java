package dev.muster.engine.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.model.Bytes;
import dev.muster.model.plan.TerminalSize;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Feeds a command a fixed input, and keeps the end of what it prints. */
public final class CapturedStdio implements Stdio {
  private final InputStream in;
  private final byte[] ring;
  private long written;

  private final ByteArrayOutputStream standardOutput = new ByteArrayOutputStream();
  private final OutputStream out = new Sink(true);
  private final OutputStream err = new Sink(false);

  private final class Sink extends OutputStream {
    private final boolean standard;

    Sink(boolean standard) {
      this.standard = standard;
    }

    @Override
    public void write(int single) {
      write(new byte[] {(byte) single}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      keep(bytes, offset, length, standard);
    }
  }

  public CapturedStdio(Bytes input, int keptBytes) {
    this.in = new ByteArrayInputStream(input.toArray());
    this.ring = new byte[keptBytes];
  }

  /** The last lines that are not blank. */
  public synchronized List<String> lastLines(int count) {
    byte[] kept = new byte[(int) Math.min(written, ring.length)];
    for (int i = 0; i < kept.length; i++) {
      kept[i] = ring[(int) ((written - kept.length + i) % ring.length)];
    }
    List<String> lines = new String(kept, UTF_8).lines().filter(line -> !line.isBlank()).toList();
    return lines.subList(Math.max(0, lines.size() - count), lines.size());
  }

  /** Whether more was printed than is kept. */
  public synchronized boolean hasDropped() {
    return written > ring.length;
  }

  /** All of standard output; empty if that is more than is kept. */
  public synchronized Optional<String> wholeOutput() {
    return standardOutput.size() > ring.length
        ? Optional.empty()
        : Optional.of(standardOutput.toString(UTF_8));
  }

  private synchronized void keep(byte[] bytes, int offset, int length, boolean standard) {
    if (standard) {
      standardOutput.write(
          bytes, offset, Math.min(length, ring.length + 1 - standardOutput.size()));
    }
    for (int i = offset; i < offset + length; i++) {
      ring[(int) (written++ % ring.length)] = bytes[i];
    }
  }

  @Override
  public InputStream in() {
    return in;
  }

  @Override
  public OutputStream out() {
    return out;
  }

  @Override
  public OutputStream err() {
    return err;
  }

  @Override
  public void onResize(Consumer<TerminalSize> listener) {}

  /** With other streams for the input and the standard output. Errors are still kept here. */
  public Stdio redirected(InputStream input, OutputStream output) {
    record Redirected(InputStream in, OutputStream out, OutputStream err) implements Stdio {
      @Override
      public void onResize(Consumer<TerminalSize> listener) {}
    }
    return new Redirected(input, output, err);
  }
}
