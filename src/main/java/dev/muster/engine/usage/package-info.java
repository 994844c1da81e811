/** Measures what the machine and its replicas use, and keeps the last hour of that. */
@NullMarked
package dev.muster.engine.usage;

import org.jspecify.annotations.NullMarked;
