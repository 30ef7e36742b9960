--TEST--
Concurrent autoloading succeeds in every coroutine and loads each class once
--FILE--
<?php
use function Async\{await, delay, spawn};

require_once __DIR__ . '/../support/report.inc';

spl_autoload_register(function ($class) {
    usleep(1000);
    delay(1);
    echo "loading $class\n";
    eval($class === 'Child' ? 'class Child extends Base {}' : 'class Base {}');
});
$all = array_map(fn($n) => spawn(fn() => $n % 2 ? new Child() : new Base()), range(1, 6));
show('made', ...array_map(await(...), $all));
?>
--EXPECT--
loading Child
loading Base
made: Child Base Child Base Child Base
