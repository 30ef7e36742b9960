--TEST--
When the database is killed and restarted under a pool, each call gets its own answer or an error, and work goes on
--FILE--
<?php
use function Async\{await_all_or_fail, delay, spawn, timeout};

require __DIR__ . '/../servers/process.inc';
require_once __DIR__ . '/../support/files.inc';

$servers = [
    'mysql' => ['mariadb', 'mysql:host=127.0.0.1;port=%d', 'root', 9],
    // SIGQUIT ends all of its processes without a shutdown.
    'pgsql' => ['postgres', 'pgsql:host=127.0.0.1;port=%d', 'postgres', 3],
];
foreach (array_intersect_key($servers, array_flip(PDO::getAvailableDrivers())) as $kind => [$name, $dsn, $user, $signal]) {
    $directory = scratch_folder();
    $port = explode(':', free_address())[1];
    $script = 'source "$0" && cd "$1" && PATH=$PATH:/usr/sbin "run_$2" "$3"';
    $start = fn() => new Process(['bash', '-c', $script, __DIR__ . '/../../scripts/test-needs.sh', $directory, $name, $port]);

    $pdo = new PDO(sprintf($dsn, $port), $user, null, [PDO::ATTR_POOL_ENABLED => true, PDO::ATTR_POOL_MAX => 4]);
    $tally = (object) ['answers' => [], 'errors' => 0, 'isOver' => false];
    $work = function ($worker) use ($pdo, $tally) {
        for ($call = 0; !$tally->isOver; $call++) {
            try {
                $worker % 2 && $pdo->beginTransaction();
                $answer = $pdo->query("SELECT '$worker/$call'")->fetchColumn();
                $answer === "$worker/$call" or throw new Error("$worker/$call got $answer");
                $worker % 2 && $pdo->commit();
                $tally->answers[$worker] = true;
            } catch (PDOException) {
                $tally->errors++;
                try {
                    $pdo->inTransaction() && $pdo->rollBack();
                } catch (PDOException) {
                }
                delay(20);
            }
        }
    };
    $workers = array_map(fn($worker) => spawn($work, $worker), range(1, 12));
    foreach (['start', 'restart'] as $phase) {
        // MariaDB cannot recover a database that was killed in its first moments.
        exec('rm -rf ' . escapeshellarg("$directory/data/") . 'ib* ' . escapeshellarg("$directory/data/") . 'undo*');
        $server = $start();
        $tally->answers = [];
        wait_until(fn() => count($tally->answers) === 12, fn() => "$kind, $phase: {$server->output()}");
        $server->signal($signal);
        $server->wait();
        $tally->errors = 0;
        wait_until(fn() => $tally->errors >= 24, fn() => "$kind, $phase: the calls hang");
    }
    $tally->isOver = true;
    await_all_or_fail($workers, timeout(5000));
    $pdo->getPool()->activeCount() === 0 or print "$kind: a connection is still lent\n";
}
echo "recovered\n";
?>
--EXPECT--
recovered
