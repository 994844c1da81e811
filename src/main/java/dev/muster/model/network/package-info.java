/** The private network: its addresses, each node's part of it, and what nodes report. */
@NullMarked
package dev.muster.model.network;

import org.jspecify.annotations.NullMarked;
