package dev.muster.support;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Sets a file's access control list, which its owner may do without being root. */
public final class PosixAcl {
  private static final int VERSION = 2;
  private static final int OWNER = 0x01;
  private static final int USER = 0x02;
  private static final int OWNING_GROUP = 0x04;
  private static final int GROUP = 0x08;
  private static final int MASK = 0x10;
  private static final int OTHERS = 0x20;
  private static final int NO_ID = -1;

  private static final LibcFunction SET_ATTRIBUTE =
      new LibcFunction(
          "setxattr",
          "only root can give a file to another user, and this file system has no access control lists",
          FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS, JAVA_LONG, JAVA_INT));

  private PosixAcl() {}

  /** Gives this user and group the rights that {@code mode} would give them as the file's own. */
  public static void grantAsOwners(
      Path file, int mode, @Nullable Integer uid, @Nullable Integer gid) throws IOException {
    int ofOwner = (mode >> 6) & 7;
    int ofGroup = (mode >> 3) & 7;
    ByteBuffer list = ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN).putInt(VERSION);
    add(list, OWNER, ofOwner, NO_ID);
    if (uid != null) {
      add(list, USER, ofOwner, uid);
    }
    add(list, OWNING_GROUP, gid == null ? ofGroup : 0, NO_ID);
    if (gid != null) {
      add(list, GROUP, ofGroup, gid);
    }
    add(list, MASK, uid == null ? ofGroup : ofOwner | ofGroup, NO_ID);
    add(list, OTHERS, mode & 7, NO_ID);
    try (Arena arena = Arena.ofConfined()) {
      SET_ATTRIBUTE.call(
          arena.allocateFrom(file.toString()),
          arena.allocateFrom("system.posix_acl_access"),
          arena.allocateFrom(JAVA_BYTE, list.array()),
          (long) list.position(),
          0);
    }
  }

  private static void add(ByteBuffer list, int tag, int rights, int id) {
    list.putShort((short) tag).putShort((short) rights).putInt(id);
  }
}
