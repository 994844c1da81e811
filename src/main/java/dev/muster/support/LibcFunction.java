package dev.muster.support;

import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** A function of the C library that returns a negative number when it fails. */
public final class LibcFunction {
  private final MethodHandle handle;
  private final String failure;

  /** {@code failure} is the message of the exception for a call that fails. */
  public LibcFunction(
      String name, String failure, FunctionDescriptor type, Linker.Option... options) {
    Linker linker = Linker.nativeLinker();
    this.handle = linker.downcallHandle(linker.defaultLookup().findOrThrow(name), type, options);
    this.failure = failure;
  }

  /** The function's result, negative if it failed. */
  public int attempt(Object... arguments) {
    try {
      return handle.invokeWithArguments(arguments) instanceof Integer value ? value : 0;
    } catch (Throwable e) {
      throw new LinkageError("the arguments do not fit the function", e);
    }
  }

  public int call(Object... arguments) throws IOException {
    int status = attempt(arguments);
    if (status < 0) {
      throw new IOException(failure);
    }
    return status;
  }
}
