<?php

require_once __DIR__ . '/sandbox.inc';

/** A call that is ready to run. It waits for its peer, and then returns $result. */
final class SlowCall
{
    /** $stream is what it waits on, if others can get at that; $reads says whether it is that stream's reader. */
    public function __construct(public $run, public $result, public $stream = null, public $reads = true)
    {
    }
}

function shell_sleep($ms)
{
    return 'sleep ' . $ms / 1000;
}

function printed_by($action)
{
    ob_start();
    try {
        $action();
        return ob_get_contents();
    } finally {
        ob_end_clean();
    }
}

function select_for_reading($stream)
{
    [$read, $none] = [[$stream], null];
    return stream_select($read, $none, $none, 60);
}

/** A pipe that gets a line after $ms. */
function slow_pipe($ms)
{
    $peer = arrange("feed-open $ms " . $path = new_fifo());
    return fopen($path, 'r');
}

/** Runs $wait with the id of a child that ends after $ms. The child is the caller's to end, as with PHP alone. */
function with_child($ms, $wait)
{
    $process = proc_open(['sleep', (string) ($ms / 1000)], [], $pipes);
    try {
        return $wait(proc_get_status($process)['pid']);
    } catch (Cancellation $cancellation) {
        proc_terminate($process, SIGKILL);
        proc_close($process);
        throw $cancellation;
    }
}

/** By name, a function from a delay to a SlowCall. */
function slow_calls()
{
    $on = fn($stream, $run, $result, $reads = true) => new SlowCall(fn() => $run($stream), $result, $stream, $reads);
    $tls_line = fn($ms) => tell(connect_tls(), "say $ms done\\n");
    $flood = str_repeat('x', FLOOD);
    $chunk = str_repeat('x', 200_000);
    $command = fn($ms) => shell_sleep($ms) . '; echo done';

    $calls = [
        'TLS connect' => fn($ms) => new SlowCall(fn() => is_resource(connect_tls($ms)), true),
        'STARTTLS' => fn($ms) => $on(arrange("starttls $ms server"), start_tls(...), true),
        'TLS fgets' => fn($ms) => $on($tls_line($ms), fgets(...), "done\n"),
        'TLS fread' => fn($ms) => $on($tls_line($ms), fn($stream) => fread($stream, 100), "done\n"),
        'TLS fwrite' => fn($ms) => $on(
            tell(connect_tls(), "count $ms " . FLOOD),
            fn($stream) => fwrite($stream, $flood) === FLOOD,
            true,
            reads: false,
        ),
        'TLS stream_select' => fn($ms) => $on($tls_line($ms), fn($stream) => select_for_reading($stream) ? fgets($stream) : false, "done\n", reads: false),
        'https handshake' => fn($ms) => new SlowCall(
            fn() => file_get_contents('https://127.0.0.1:' . tls_port($ms) . '/0/200', context: tls_context()),
            'done',
        ),
        'https response' => fn($ms) => new SlowCall(
            fn() => file_get_contents('https://127.0.0.1:' . tls_port(0) . "/$ms/200", context: tls_context()),
            'done',
        ),

        'connect by name' => fn($ms) => new SlowCall(
            fn() => stream_socket_get_name(stream_socket_client('tcp://' . slow_name($ms) . ':' . PLAIN_PORT), true),
            slow_address($ms) . ':' . PLAIN_PORT,
        ),
        'fsockopen by short name' => fn($ms) => new SlowCall(fn() => is_resource(fsockopen("wait$ms", PLAIN_PORT)), true),
        'UDP by name' => fn($ms) => new SlowCall(fn() => is_resource(stream_socket_client('udp://' . slow_name($ms) . ':9')), true),
        'listen by name' => fn($ms) => new SlowCall(fn() => is_resource(stream_socket_server('tcp://' . slow_name($ms) . ':0')), true),
        'http by name' => fn($ms) => new SlowCall(fn() => file_get_contents('http://' . slow_name($ms) . ':' . PLAIN_PORT . '/0/200'), 'done'),
        'gethostbyname' => fn($ms) => new SlowCall(fn() => gethostbyname("wait$ms"), slow_address($ms)),
        'gethostbynamel' => fn($ms) => new SlowCall(fn() => gethostbynamel(slow_name($ms)), [slow_address($ms)]),
        'gethostbyaddr' => fn($ms) => new SlowCall(fn() => gethostbyaddr(slow_address($ms)), slow_name($ms)),
        'dns_get_record' => fn($ms) => new SlowCall(fn() => dns_get_record(slow_name($ms), DNS_TXT)[0]['txt'], 'done'),
        'dns_check_record' => fn($ms) => new SlowCall(fn() => dns_check_record(slow_name($ms), 'A'), true),
        'dns_get_mx' => fn($ms) => new SlowCall(fn() => dns_get_mx(slow_name($ms), $hosts) ? $hosts : false, ['mail.test']),

        'exec' => fn($ms) => new SlowCall(fn() => [exec($command($ms) . '; exit 3', $lines, $status), $status], ['done', 3]),
        'exec of a pipeline' => fn($ms) => new SlowCall(fn() => exec('(' . $command($ms) . ') | cat | cat'), 'done'),
        'exec after its output closed' => fn($ms) => new SlowCall(fn() => exec('echo done; exec >&-; ' . shell_sleep($ms) . '; :'), 'done'),
        'shell_exec' => fn($ms) => new SlowCall(fn() => shell_exec($command($ms)), "done\n"),
        'system' => fn($ms) => new SlowCall(fn() => printed_by(fn() => system($command($ms))), "done\n"),
        'passthru' => fn($ms) => new SlowCall(fn() => printed_by(fn() => passthru($command($ms))), "done\n"),
        'popen and fgets' => fn($ms) => new SlowCall(function () use ($command, $ms) {
            $pipe = popen($command($ms), 'r');
            return [fgets($pipe), pclose($pipe)];
        }, ["done\n", 0]),
        'popen and fwrite' => fn($ms) => new SlowCall(function () use ($chunk, $ms) {
            $pipe = popen(shell_sleep($ms) . '; cat >/dev/null', 'w');
            return [fwrite($pipe, $chunk), pclose($pipe)];
        }, [strlen($chunk), 0]),
        'popen and a close in finally' => fn($ms) => new SlowCall(function () use ($command, $ms) {
            $pipe = popen($command($ms), 'r');
            try {
                return fgets($pipe);
            } finally {
                pclose($pipe);
            }
        }, "done\n"),
        'pclose' => fn($ms) => new SlowCall(fn() => pclose(popen(shell_sleep($ms) . '; exit 3', 'r')), 3),
        'proc_open and a read' => fn($ms) => new SlowCall(function () use ($command, $ms) {
            $process = proc_open($command($ms), [1 => ['pipe', 'w']], $pipes);
            return [stream_get_contents($pipes[1]), proc_close($process)];
        }, ["done\n", 0]),
        'proc_open and a terminal' => fn($ms) => new SlowCall(function () use ($command, $ms) {
            $process = proc_open($command($ms), [1 => ['pty']], $pipes);
            return [fgets($pipes[1]), proc_close($process)];
        }, ["done\r\n", 0]),
        'proc_open and a socket' => fn($ms) => new SlowCall(function () use ($command, $ms) {
            $process = proc_open($command($ms), [1 => ['socket']], $pipes);
            return [fgets($pipes[1]), proc_close($process)];
        }, ["done\n", 0]),
        'proc_close' => fn($ms) => new SlowCall(fn() => proc_close(proc_open(shell_sleep($ms) . '; exit 3', [], $pipes)), 3),
        'pcntl_waitpid' => fn($ms) => new SlowCall(fn() => with_child($ms, fn($pid) => pcntl_waitpid($pid, $status) === $pid), true),
        'pcntl_wait' => fn($ms) => new SlowCall(function () use ($ms) {
            // Any call may get any child, so no handle may reap its own before all have ended.
            return with_child($ms, fn() => [pcntl_wait($status) > 0, usleep($ms * 1000)][0]);
        }, true),

        'pipe fgets' => fn($ms) => $on(slow_pipe($ms), fgets(...), "done\n"),
        'pipe stream_select' => fn($ms) => $on(slow_pipe($ms), select_for_reading(...), 1, reads: false),
        'pipe fwrite' => function ($ms) use ($on, $chunk) {
            arrange("drain $ms " . $path = new_fifo());
            return $on(fopen($path, 'r+'), fn($stream) => fwrite($stream, $chunk) === strlen($chunk), true, reads: false);
        },
        'FIFO opened to read' => function ($ms) {
            arrange("feed $ms " . $path = new_fifo());
            return new SlowCall(fn() => file_get_contents($path), "done\n");
        },
        'FIFO opened by md5_file' => function ($ms) {
            arrange("feed $ms " . $path = new_fifo());
            return new SlowCall(fn() => md5_file($path), md5("done\n"));
        },
        'FIFO opened to write' => function ($ms) {
            arrange("drain $ms " . $path = new_fifo());
            return new SlowCall(fn() => file_put_contents($path, 'done'), 4);
        },

        'flock' => function ($ms) use ($on) {
            arrange("lock $ms " . $path = new_path());
            return $on(fopen($path, 'r'), fn($stream) => flock($stream, LOCK_SH), true, reads: false);
        },
        'file_put_contents with LOCK_EX' => function ($ms) {
            arrange("lock $ms " . $path = new_path());
            return new SlowCall(fn() => file_put_contents($path, 'done', LOCK_EX), 4);
        },
        'SplFileObject::flock' => function ($ms) {
            arrange("lock $ms " . $path = new_path());
            return new SlowCall(fn() => (new SplFileObject($path))->flock(LOCK_EX), true);
        },
    ];
    if (function_exists('pcntl_waitid')) {
        $calls['pcntl_waitid'] = fn($ms) => new SlowCall(fn() => with_child($ms, fn($pid) => pcntl_waitid(P_PID, $pid)), true);
    }
    return $calls;
}

/** Runs $check on each call of the table, and prints the complaints that it yields and any warning. */
function check_each_call($check)
{
    foreach (slow_calls() as $name => $prepare) {
        set_error_handler(fn($level, $message) => error_reporting() & $level ? print("$name: warning: $message\n") : true);
        foreach ($check($prepare) as $complaint) {
            echo "$name: $complaint\n";
        }
        restore_error_handler();
    }
    echo count(slow_calls()), " calls\n";
}
