--TEST--
The collector frees nothing that a queued or waiting coroutine uses
--FILE--
<?php
use function Async\{spawn, suspend};

function cycle($name)
{
    $cycle = new stdClass();
    [$cycle->self, $cycle->name] = [$cycle, $name];
    return $cycle;
}
function holder() { $local = cycle('generator'); suspend(); yield $local->self->name; }

spawn(fn($argument) => print "{$argument->self->name}\n", cycle('argument'));
spawn(function () { $local = cycle('local'); suspend(); echo $local->self->name, "\n"; });
spawn(fn() => print holder()->current() . "\n");
spawn(fn() => (new Fiber(function () { $local = cycle('fiber'); suspend(); echo $local->self->name, "\n"; }))->start());
spawn(fn() => printf("%2\$s\n", suspend(), (fn($pending) => $pending->name)(cycle('pending call'), suspend())));
for ($i = 0; $i < 3; $i++) {
    gc_collect_cycles();
    suspend();
}
?>
--EXPECT--
argument
local
generator
fiber
pending call
