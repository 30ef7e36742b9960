<?php

namespace Async;

/** Signals, by their numbers on Linux. `SIGBREAK` and `SIGABRT2` exist only on Windows. */
enum Signal: int
{
    case SIGHUP = 1;
    case SIGINT = 2;
    case SIGQUIT = 3;
    case SIGILL = 4;
    case SIGABRT = 6;
    case SIGFPE = 8;
    case SIGKILL = 9;
    case SIGUSR1 = 10;
    case SIGSEGV = 11;
    case SIGUSR2 = 12;
    case SIGTERM = 15;
    case SIGBREAK = 21;
    case SIGABRT2 = 22;
    case SIGWINCH = 28;
}

/**
 * A future of the signal's next arrival. Does not wait. The signal is watched until the future settles or is
 * dropped, and then gets its earlier action back. A `pcntl_signal()` handler runs as well.
 *
 * @param Completable<mixed>|null $cancellation fails the future, with the token's own exception if it has one
 * @return Future<Signal>
 * @throws \ValueError for `SIGKILL`, `SIGBREAK` and `SIGABRT2`
 */
function signal(Signal $signal, ?Completable $cancellation = null): Future
{
}
