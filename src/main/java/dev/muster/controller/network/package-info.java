/** Keeps the private network planned, and answers for it. */
@NullMarked
package dev.muster.controller.network;

import org.jspecify.annotations.NullMarked;
