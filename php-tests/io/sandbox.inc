<?php

// Starts the test again in private network, mount and process namespaces, where only our own peers can be reached.

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';
require_once __DIR__ . '/protocol.inc';

// With arguments in traces, an exception keeps the handles of the calls that it interrupted.
const PHP_COMMAND = [
    PHP_BINARY, '-d', 'display_errors=1', '-d', 'log_errors=0', '-d', 'error_reporting=-1',
    '-d', 'zend.exception_ignore_args=0',
];

if (getenv('SANDBOX') === false) {
    putenv('TIME_LIMIT=' . 50 * min(SLOWDOWN, 5));
    // valgrind cannot run mount, which is setuid, and would only slow down the peers and the other tools.
    $untraced = '*/sh,*/env,*/ip,*/mount,*/openssl,*/cat,*/sed,*/mk*,*/mv,*/rm,*/sleep,*/dirname';
    putenv('VALGRIND_OPTS=' . getenv('VALGRIND_OPTS') . " --vgdb=no --trace-children-skip=$untraced");
    pcntl_exec('/usr/bin/unshare', [
        '--map-root-user', '--net', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc',
        'bash', __DIR__ . '/sandbox.bash', ...PHP_COMMAND, get_included_files()[0],
    ]);
    exit(1);
}

function new_path()
{
    static $count = 0;
    return 'file-' . getmypid() . '-' . ++$count;
}

function new_fifo()
{
    posix_mkfifo($path = new_path(), 0600);
    return $path;
}

/** Takes the files out of the page cache. */
function evict(...$paths)
{
    array_map(fn($path) => exec("sync $path; dd if=$path iflag=nocache count=0 status=none"), $paths);
}

function tls_context($options = [])
{
    return stream_context_create(['ssl' => $options + ['cafile' => 'server.crt', 'peer_name' => 'server.test']]);
}

function connect_plain($options = [])
{
    return stream_socket_client('tcp://127.0.0.1:' . PLAIN_PORT, context: tls_context($options));
}

function connect_tls($ms = 0, $options = [])
{
    return stream_socket_client('tls://127.0.0.1:' . tls_port($ms), context: tls_context($options));
}

/** Sends a command to the peer, and returns the stream. */
function tell($stream, $command)
{
    fwrite($stream, "$command\n");
    return $stream;
}

/** As tell(), and waits until the peer has begun. */
function arrange($command, $options = [])
{
    fgets($stream = tell(connect_plain($options), $command));
    return $stream;
}

function start_tls($stream)
{
    return stream_socket_enable_crypto($stream, true, STREAM_CRYPTO_METHOD_TLS_CLIENT);
}

/** Name and state, by id, of every process but the peers, which have a session of their own. */
function processes()
{
    $found = [];
    foreach (glob('/proc/[0-9]*/stat') as $file) {
        if (preg_match('/^(\d+) \((.*)\) (\S) \d+ \d+ 0 /', (string) @file_get_contents($file), $match)) {
            $found[$match[1]] = "$match[2] ($match[3])";
        }
    }
    return $found;
}

/** The processes that are not in $before. A killed one may need a moment to go. */
function processes_since($before)
{
    for ($tries = 0; ($new = array_diff_key(processes(), $before)) && $tries < 50; $tries++) {
        usleep(10_000);
    }
    return array_values($new);
}

/** Ends a forked child. Valgrind would take what the parent's threads were working on for leaks. */
function exit_child($status)
{
    SLOWDOWN > 1 && pcntl_exec('/bin/sh', ['-c', "exit $status"]);
    exit($status);
}

/** Spawns the action, and lets it reach its wait. The coroutine's result is its outcome. */
function begin($action)
{
    $coroutine = Async\spawn(outcome(...), $action);
    Async\delay(slowed(30));
    return $coroutine;
}
