--TEST--
An event loop made of Fibers, as Revolt's is, runs in the main script or a coroutine while others go on
--FILE--
<?php
use function Async\{await, delay, spawn};

require __DIR__ . '/../support/report.inc';
require __DIR__ . '/../support/sockets.inc';

/** It selects in a Fiber of its own. Code outside any Fiber waits by running that one. */
final class Loop
{
    private $readers = [];
    private $fiber;

    public function __construct()
    {
        $this->fiber = new Fiber(function () {
            while (true) {
                [$ready, $none] = [array_map(fn($reader) => $reader[0], $this->readers), null];
                stream_select($ready, $none, $none, 5);
                foreach (array_intersect_key($this->readers, $ready) as $key => [, $waiter]) {
                    unset($this->readers[$key]);
                    $waiter ? $waiter->resume() : Fiber::suspend();
                }
            }
        });
    }

    public function readLine($stream)
    {
        $this->readers[] = [$stream, Fiber::getCurrent()];
        match (true) {
            Fiber::getCurrent() !== null => Fiber::suspend(),
            $this->fiber->isStarted() => $this->fiber->resume(),
            default => $this->fiber->start(),
        };
        return trim(fgets($stream));
    }
}

/** A coroutine feeds the loop, so the loop's select must let it run. */
function program($loop)
{
    [$pairs, $lines] = [[socket_pair(), socket_pair(), socket_pair()], []];
    foreach ([0, 1] as $n) {
        (new Fiber(function () use ($loop, $pairs, $n, &$lines) {
            $self = Fiber::getCurrent();
            $line = $loop->readLine($pairs[$n][0]);
            usleep(1000);
            $lines[] = Fiber::getCurrent() === $self ? $line : 'another Fiber';
        }))->start();
    }
    spawn(function () use ($pairs, &$lines) {
        foreach ([1, 0, 2] as $turn => $n) {
            do {
                delay(5);
            } while (count($lines) < $turn);
            fwrite($pairs[$n][1], Fiber::getCurrent() ? "the loop's Fiber\n" : "line $n\n");
        }
    });
    $last = $loop->readLine($pairs[2][0]);
    return [...$lines, $last];
}

$loop = new Loop();
show('main', program($loop));
show('a coroutine, with the same loop', await(spawn('program', $loop)));
show('main again', program($loop));
show('a loop each', ...Async\await_all_or_fail([spawn('program', new Loop()), spawn('program', new Loop())]));

[$silent, $peer] = socket_pair();
$waiter = spawn(fn() => (new Loop())->readLine($silent));
delay(5);
$waiter->cancel(new Async\AsyncCancellation('stop'));
attempt('cancelled in the select', fn() => await($waiter));
register_shutdown_function(fn() => show('shutdown function', program($loop)));

?>
--EXPECT--
main: ["line 1","line 0","line 2"]
a coroutine, with the same loop: ["line 1","line 0","line 2"]
main again: ["line 1","line 0","line 2"]
a loop each: ["line 1","line 0","line 2"] ["line 1","line 0","line 2"]
cancelled in the select: Async\AsyncCancellation(stop)
shutdown function: ["line 1","line 0","line 2"]
