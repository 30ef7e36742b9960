--TEST--
finally handlers get the coroutine and run in order before its awaiters, however it ends
--FILE--
<?php
use function Async\{await, current_coroutine, delay, spawn};

require_once __DIR__ . '/../support/report.inc';

foreach (['returns' => fn() => 1, 'throws' => fn() => throw new Exception('failed'), 'cancelled' => fn() => 1] as $how => $body) {
    $coroutine = spawn($body);
    $coroutine->finally(fn($owner) => show('first', $owner === $coroutine, $owner->isCompleted()));
    $coroutine->finally(fn() => print "second\n");
    $how === 'cancelled' && $coroutine->cancel();
    attempt($how, fn() => await($coroutine));
}
$coroutine->finally(fn() => print "inline after the end\n");

spawn(fn() => 1)->finally(function () {
    delay(1);
    echo "a handler may wait\n";
});
current_coroutine()->finally(fn() => print "main's handler\n");
echo "end of main\n";
?>
--EXPECT--
first: true true
second
returns: 1
first: true true
second
throws: Exception(failed)
first: true true
second
cancelled: Async\AsyncCancellation(Coroutine cancelled)
inline after the end
end of main
main's handler
a handler may wait
