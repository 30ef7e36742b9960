--TEST--
Manual: a coroutine is an ordinary object
--FILE--
<?php
use function Async\{spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

function startBackgroundTask(): Async\Coroutine
{
    return spawn(function () {
        Async\sleep(10000);
        return "Result";
    });
}

function processTask(Async\Coroutine $task)
{
    suspend();
    show('waiting', $task->isSuspended());
}

$owner = new class {
    public $backgroundTask;

    public function start()
    {
        $task = startBackgroundTask();
        processTask($task);
        $tasks[] = $task;
        $this->backgroundTask = $task;
        return $tasks;
    }
};
show('same object', $owner->start() === [$owner->backgroundTask]);
$owner->backgroundTask->cancel();
?>
--EXPECT--
waiting: true
same object: true
