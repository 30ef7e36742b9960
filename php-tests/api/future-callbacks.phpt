--TEST--
map(), catch() and finally() run later, in order, and pass on what they do not handle
--FILE--
<?php
use Async\Future;
use function Async\await_all_or_fail;

require_once __DIR__ . '/helpers.inc';

$source = Future::completed(2);
$derived = [$source->map(fn($n) => print("first\n")), $source->map(fn($n) => print("second\n"))];
echo "registered\n";
await_all_or_fail($derived);

$failed = fn() => Future::failed(new Exception('source'));
attempt('map', fn() => $source->map(fn($n) => after(2, $n * 10))->map(fn($n) => $n + 1)->await());
attempt('map throws', fn() => $source->map(fn() => throw new Exception('callback'))->await());
attempt('map skips errors', fn() => $failed()->map(fn() => 'mapped')->await());
attempt('catch', fn() => $failed()->catch(fn($error) => $error->getMessage())->await());
attempt('catch skips values', fn() => $source->catch(fn() => 'caught')->await());
attempt('finally keeps a value', fn() => $source->finally(fn() => 'other')->await());
attempt('finally keeps an error', fn() => $failed()->finally(fn() => 'other')->await());
$chained = $failed()->finally(fn() => throw new Exception('cleanup'))->catch(fn($error) => [$error, $error->getPrevious()]);
show('finally throws', ...$chained->await());
$siblings = [$source->map(fn() => throw new Exception())->ignore(), $source->map(fn() => 'still runs')];
show('sibling of a failure', $siblings[1]->await());
?>
--EXPECT--
registered
first
second
map: 21
map throws: Exception(callback)
map skips errors: Exception(source)
catch: "source"
catch skips values: 2
finally keeps a value: 2
finally keeps an error: Exception(source)
finally throws: Exception(cleanup) Exception(source)
sibling of a failure: "still runs"
