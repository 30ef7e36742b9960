--TEST--
signal() completes each future of that signal once, beside a pcntl handler
--EXTENSIONS--
pcntl
posix
--FILE--
<?php
use Async\{Future, Signal};
use function Async\{signal, timeout};

require_once __DIR__ . '/helpers.inc';

$raise = fn($signal) => posix_kill(getmypid(), $signal);
[$first, $second, $other] = [signal(Signal::SIGUSR1), signal(Signal::SIGUSR1), signal(Signal::SIGUSR2)];
$raise(SIGUSR1);
show('both', $first->await()->name, $second->await()->name, $other->isCompleted());
$other->cancel();
attempt('timeout', fn() => signal(Signal::SIGUSR1, timeout(1))->await());
attempt('settled token', fn() => signal(Signal::SIGUSR1, Future::failed(new Exception('token')))->await());

pcntl_async_signals(true);
$handle = fn() => pcntl_signal(SIGHUP, fn() => print("handler\n"));
$future = signal(Signal::SIGHUP);
$handle();
$raise(SIGHUP);
show('handler set later', $future->await()->name);
turns();
$future = signal(Signal::SIGHUP)->map(fn($signal) => $signal->value);
$raise(SIGHUP);
show('handler set earlier', $future->await());
turns();
$raise(SIGHUP);
attempt('cannot be caught', fn() => signal(Signal::SIGKILL));
?>
--EXPECTF--
both: "SIGUSR1" "SIGUSR1" false
timeout: Async\TimeoutException(Timeout occurred after 1 milliseconds)
settled token: Exception(token)
handler
handler set later: "SIGHUP"
handler
handler set earlier: 1
handler
cannot be caught: ValueError(%s)
