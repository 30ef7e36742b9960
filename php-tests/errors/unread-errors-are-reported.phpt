--TEST--
An error that nobody read is reported when its holder goes or the script ends
--FILE--
<?php
use Async\Scope;
use function Async\{delay, spawn};

require_once __DIR__ . '/../support/child.inc';

run_php('spawn(fn() => throw new Exception("never held")); delay(60000);');
run_php('$held = spawn(fn() => throw new Exception("held to the end")); delay(1); echo "main ends\n";');
run_php('$held = spawn(fn() => throw new Exception("dropped")); delay(1); unset($held); delay(60000);');
run_php('$held = spawn(fn() => throw new Exception("only looked at")); delay(1); $held->isCompleted(); $held->getResult();');
run_php(<<<'PHP'
    $cycle = new stdClass();
    $cycle->self = $cycle;
    $cycle->coroutine = spawn(fn() => throw new Exception('collected'));
    delay(1);
    unset($cycle);
    gc_collect_cycles();
    PHP);
run_php('$scope = new Scope(); $scope->spawn(fn() => throw new Exception("in a scope"));');
run_php('spawn(fn() => 1)->finally(fn() => throw new Exception("in a finally handler"));');
run_php('$scope = new Scope(); $scope->finally(fn() => throw new Exception("in the handler of a scope"));');
run_php('$held = spawn(fn() => throw new Exception("before exit")); delay(1); exit;');
?>
--EXPECT--
Fatal error: Uncaught Exception: never held
status 255
main ends
Fatal error: Uncaught Exception: held to the end
status 255
Fatal error: Uncaught Exception: dropped
status 255
Fatal error: Uncaught Exception: only looked at
status 255
Fatal error: Uncaught Exception: collected
status 255
Fatal error: Uncaught Exception: in a scope
status 255
Fatal error: Uncaught Exception: in a finally handler
status 255
Fatal error: Uncaught Exception: in the handler of a scope
status 255
Fatal error: Uncaught Exception: before exit
status 255
