/** Plans the private network: its members, addresses, peers and relays. */
@NullMarked
package dev.muster.planner.network;

import org.jspecify.annotations.NullMarked;
