<?php

require_once __DIR__ . '/calls.inc';

/** A read's result, and the state in which it leaves the stream. */
function with_state($result, $stream)
{
    $state = stream_get_meta_data($stream);
    return [$result, $state['timed_out'] ?? null, $state['blocked'] ?? null, $state['eof'] ?? null, $state['unread_bytes']];
}

function file_with($content, $mode = 'r')
{
    file_put_contents($path = new_path(), $content);
    return fopen($path, $mode);
}

function upgrade($mode, $options = [], $ms = BRIEF)
{
    $stream = arrange("starttls $ms $mode", $options);
    return start_tls($stream) ? fgets(tell($stream, 'say 0 secret\n')) : false;
}

function select_counts($read, $write = [], $micros = 0)
{
    $none = null;
    return [stream_select($read, $write, $none, 0, $micros), array_keys($read), array_keys($write)];
}

/** By name, code that fails or takes an unusual path. What it should give is what PHP gives without the extension. */
function edge_cases()
{
    $lines = str_repeat("a line, \"of\ntext\"\n", 3000) . 'no end';
    $fetch = fn($path, $options = []) => file_get_contents('https://127.0.0.1:' . tls_port(0) . $path, context: tls_context($options));
    $wait_for_child = fn($pid) => pcntl_waitpid($pid, $status) === $pid ?: pcntl_strerror(pcntl_get_last_error());
    return [
        'STARTTLS with a good certificate' => fn($ms = BRIEF) => upgrade('server', [], $ms),
        'STARTTLS with a wrong host name' => fn($ms = BRIEF) => upgrade('server', ['peer_name' => 'other.test'], $ms),
        'STARTTLS with an unknown authority' => fn($ms = BRIEF) => upgrade('stranger', [], $ms),
        'STARTTLS with a client certificate' => fn($ms = BRIEF) => upgrade('mutual', ['local_cert' => 'client.pem'], $ms),
        'STARTTLS with a plaintext peer' => fn($ms = BRIEF) => upgrade('plaintext', [], $ms),
        'TLS with a wrong fingerprint' => fn() => connect_tls(BRIEF, ['peer_fingerprint' => str_repeat('0', 40)]),
        'TLS with the system authorities' => fn() => stream_socket_client('tls://127.0.0.1:' . tls_port(BRIEF)),
        'TLS without verification' => fn() => upgrade('stranger', ['verify_peer' => false, 'verify_peer_name' => false]),
        'TLS captures the certificate' => function () {
            $options = stream_context_get_options(connect_tls(BRIEF, ['capture_peer_cert' => true]));
            return openssl_x509_parse($options['ssl']['peer_certificate'])['name'];
        },
        'TLS is refused' => fn() => [stream_socket_client('tls://127.0.0.1:' . CLOSED_PORT, $code, $text), $code, $text],
        'TLS handshake times out' => fn() => [
            stream_socket_client('tls://127.0.0.1:' . tls_port(STALLED), $code, $text, 0.05, context: tls_context()), $code, $text,
        ],
        'TLS handshake with a peer that gives up' => fn() => start_tls(arrange('starttls ' . SLOW . ' none')),
        'TLS handshake without blocking' => function () {
            stream_set_blocking($stream = arrange('starttls ' . SLOW . ' server'), false);
            for ($first = $done = start_tls($stream); $done === 0; $done = start_tls($stream)) {
                select_for_reading($stream);
            }
            return with_state([$first, $done], $stream);
        },
        'TLS read times out, and then goes on' => function () {
            stream_set_timeout($stream = connect_tls(), 0, 10_000);
            $first = with_state(fread(tell($stream, 'say ' . SLOW . ' late'), 10), $stream);
            stream_set_timeout($stream, 10);
            return [$first, with_state(fread($stream, 10), $stream)];
        },
        'TLS write times out' => function () {
            stream_set_timeout($stream = tell(connect_tls(), 'say ' . STALLED), 0, 50_000);
            return with_state(fwrite($stream, str_repeat('x', 2 * FLOOD)) < 2 * FLOOD, $stream);
        },
        'TLS read without blocking' => function () {
            stream_set_blocking($stream = connect_tls(), false);
            return with_state(fread($stream, 10), $stream);
        },
        'TLS peer closes' => fn() => with_state(fgets($stream = tell(connect_tls(), "say 0 half\nclose " . BRIEF)), $stream),
        'TLS peer dies' => fn() => with_state(fread($stream = tell(connect_tls(), 'vanish ' . BRIEF), 10), $stream),
        'TLS peer half-closes' => fn() => with_state(fread($stream = tell(connect_tls(), 'half-close ' . BRIEF), 10), $stream),
        'TLS peer resets' => function () {
            $stream = tell(connect_tls(), 'vanish ' . SLOW);
            return with_state(fread(tell($stream, 'never read'), 10), $stream);
        },
        'TLS write to a dead peer' => function () {
            $stream = tell(connect_tls(), 'vanish ' . SLOW);
            return fwrite($stream, str_repeat('x', 2 * FLOOD)) < 2 * FLOOD;
        },
        'TLS feof with a silent peer' => fn() => feof(connect_tls()),
        'TLS select with bytes in the buffers' => function () {
            $stream = tell(connect_tls(), 'say 0 one\ntwo\n');
            return [fgets($stream), select_counts(['tls' => $stream]), fgets($stream), select_counts([$stream])];
        },
        'TLS select with bytes inside OpenSSL' => function () {
            stream_set_read_buffer($stream = tell(connect_tls(), 'say 0 abcdef'), 0);
            return [fread($stream, 2), select_counts([$stream]), fread($stream, 4), select_counts([$stream])];
        },
        'https headers' => function () {
            $stream = fopen('https://127.0.0.1:' . tls_port(0) . '/0/200', 'r', context: tls_context());
            return stream_get_meta_data($stream)['wrapper_data'];
        },
        'https 404' => fn() => $fetch('/0/404'),
        'https with a wrong host name' => fn() => $fetch('/0/200', ['peer_name' => 'other.test']),

        'connect to an unknown name' => fn() => [fsockopen('unknown.test', 80, $code, $text), $code, $text],
        'connect by name is refused' => fn() => [fsockopen(slow_name(0), CLOSED_PORT, $code, $text), $code, $text],
        'connect by a name from the hosts file' => fn() => stream_socket_get_name(fsockopen('localhost', PLAIN_PORT), true),
        'gethostbyname of odd names' => fn() => array_map(gethostbyname(...), ['unknown.test', '', 'alias', 'six', '127.1', 'a..b', str_repeat('a', 300)]),
        'gethostbynamel of odd names' => fn() => array_map(gethostbynamel(...), ['unknown.test', '', 'alias', 'six', '127.0.0.5']),
        'gethostbyaddr of odd addresses' => fn() => array_map(gethostbyaddr(...), ['127.0.0.1', '127.8.8.8', '::1', 'nonsense']),
        'dns_get_record of each type' => fn() => [
            dns_get_record('wait0', DNS_A | DNS_MX | DNS_TXT | DNS_AAAA, $authorities, $additional), $authorities, $additional,
            dns_get_record('alias.test', DNS_CNAME), dns_get_record('_x._tcp.test', DNS_SRV), dns_get_record('six.test', DNS_AAAA),
            dns_get_record('wait0.test', 16, raw: true),
        ],
        'dns_get_record finds nothing' => fn() => [dns_get_record('unknown.test', DNS_A), dns_get_record('wait0.test', DNS_SRV)],
        'dns_get_record is refused' => fn() => dns_get_record('name.invalid.', DNS_A),
        'dns_get_record of a bad name' => fn() => dns_get_record('a..b', DNS_A),
        'dns_check_record and dns_get_mx find nothing' => fn() => [checkdnsrr('unknown.test'), getmxrr('six.test', $hosts), $hosts],

        'exec of an unknown command' => fn() => [exec('no-such-command 2>&1', $output, $status), $output, $status],
        'exec of a command that is killed' => fn() => [exec('echo a; kill -9 $$', $output, $status), $status],
        'exec with much output' => fn() => [exec('seq 50000', $output), md5(implode($output))],
        'exec inherits the environment and folder' => fn() => [putenv('FOR_CHILD=a b'), exec('echo "$FOR_CHILD"; ls server.crt', $output), $output],
        'exec inherits ignored signals' => fn() => exec('grep SigIgn /proc/self/status'),
        'exec leaves a background job alone' => fn() => [exec('(sleep 0.05; echo x >' . ($path = new_fifo()) . ') >/dev/null &'), file_get_contents($path)],
        'exec with SIGCHLD ignored' => function () {
            pcntl_signal(SIGCHLD, SIG_IGN);
            return [exec('exec >&-; sleep 0.02; exit 3', $output, $status), $status, pcntl_signal(SIGCHLD, SIG_DFL)];
        },
        'shell_exec without output' => fn() => shell_exec('true'),
        'system and passthru' => fn() => printed_by(fn() => var_dump(system('printf "a\nb"; exit 2', $one), passthru('printf "\0c"; exit 4', $two), $one, $two)),
        'popen with each mode' => fn() => array_map(fn($mode) => describe(outcome(fn() => popen('true', $mode))), ['rb', 'wb', 're', 'x', 'r+', '']),
        'popen does not leak its pipe to the next command' => function () {
            [$first, $second] = [popen('cat', 'w'), popen('cat', 'w')];
            return [pclose($first), pclose($second)];
        },
        'popen in the wrong direction' => fn() => [fwrite(popen('true', 'r'), 'x'), fread(popen('true', 'w'), 1)],
        'pclose of a command that still writes' => fn() => pclose(popen('yes 2>/dev/null', 'r')),
        'proc_open of an unknown program' => fn() => ($process = @proc_open(['/no/such'], [], $pipes)) ? proc_close($process) : false,
        'proc_terminate' => fn() => [proc_terminate($process = proc_open(['sleep', '5'], [], $pipes), SIGKILL), proc_close($process)],
        'proc_close closes the pipes first' => fn() => proc_close(proc_open(['cat'], [['pipe', 'r']], $pipes)),
        'a dropped process goes on' => function () {
            $pid = proc_get_status(proc_open('sleep 0.05; exit 5', [], $pipes))['pid'];
            return [pcntl_waitpid($pid, $status, 0, $usage) === $pid, pcntl_wexitstatus($status), array_keys($usage)];
        },
        'pcntl_wait without children' => fn() => [pcntl_wait($status), pcntl_get_last_error(), pcntl_waitpid(1, $status)],
        'pcntl_waitpid sees a stop' => function () {
            $pid = proc_get_status($process = proc_open('sleep 0.02; kill -STOP $$', [], $pipes))['pid'];
            $stop = [pcntl_waitpid($pid, $status, WUNTRACED) === $pid, pcntl_wifstopped($status), pcntl_waitpid($pid, $status, WNOHANG)];
            return [$stop, proc_terminate($process, SIGKILL), proc_close($process)];
        },
        'pcntl_waitpid is interrupted by a signal' => fn() => through_signal($wait_for_child, restarts: false, async: false),
        'pcntl_waitpid is interrupted by an async signal' => fn() => through_signal($wait_for_child, restarts: false, async: true),
        'pcntl_waitpid restarts after a signal' => fn() => through_signal($wait_for_child, restarts: true, async: false),
        'pcntl_waitpid restarts after an async signal' => fn() => through_signal($wait_for_child, restarts: true, async: true),
        'select is interrupted by a signal' => fn() => through_signal(fn($pid, $pipe) => @select_for_reading($pipe), restarts: true, async: false),
        'a pipe read goes on after a signal' => fn() => through_signal(fn($pid, $pipe) => fgets($pipe), restarts: true, async: true),

        'pipe gives what it has' => fn() => with_state(fread($pipe = popen('printf ab; sleep 0.1', 'r'), 100), $pipe),
        'pipe ends' => fn() => with_state(fread($pipe = popen('sleep 0.01', 'r'), 100), $pipe),
        'pipe read without blocking' => fn() => [stream_set_blocking($pipe = slow_pipe(STALLED), false), with_state(fread($pipe, 9), $pipe)],
        'pipe write without blocking' => fn() => [stream_set_blocking($pipe = fopen(new_fifo(), 'r+'), false), fwrite($pipe, str_repeat('x', 99_999))],
        'pipe in the wrong direction fails at once' => function () {
            [$start, $process] = [now_ms(), proc_open('exec ' . shell_sleep(STALLED), [['pipe', 'r'], ['pipe', 'w']], $pipes)];
            $results = [fread($pipes[0], 1), fwrite($pipes[1], 'x'), now_ms() - $start < STALLED / 2];
            return [$results, proc_terminate($process, SIGKILL), proc_close($process)];
        },
        'pipes and files are copied' => function () {
            $copied = stream_copy_to_stream(popen('seq 30000', 'r'), $file = file_with('', 'w+'));
            return [$copied, rewind($file), stream_copy_to_stream($file, popen('cat >/dev/null', 'w'))];
        },
        'pipe through a filter' => fn() => [stream_filter_append($pipe = slow_pipe(BRIEF), 'string.toupper'), fgets($pipe)],
        'pipe is broken' => fn() => fwrite(popen('sleep 0.02', 'w'), str_repeat('x', 99_999)),
        'FIFO opened without blocking' => fn() => [fopen($path = new_fifo(), 'wn'), fopen($path, 'rn')],
        'FIFO is blocking once open' => function () {
            arrange('feed ' . BRIEF . ' ' . $path = new_fifo());
            return with_state(stream_get_contents($fifo = fopen($path, 'r')), $fifo);
        },
        'select with bytes in the buffer' => fn() => [fgets($pipe = popen('printf "a\nb\n"; sleep 0.05', 'r')), select_counts([3 => $pipe], [STDOUT])],
        'select on files and pipes' => fn() => select_counts(['file' => file_with('x'), 'pipe' => slow_pipe(STALLED)], [file_with('', 'w')]),
        'select times out' => fn() => select_counts([slow_pipe(STALLED)], [], 10_000),
        'select on a memory stream' => fn() => select_counts([fopen('php://memory', 'r'), file_with('x')]),

        'file read in pieces' => function () use ($lines) {
            $file = file_with($lines);
            foreach ([1, 8191, 8192, 20_000, 17_621, 1, 1] as $size) {
                $steps[] = with_state([md5(fread($file, $size)), ftell($file), feof($file)], $file);
            }
            return $steps;
        },
        'file read past its end' => fn() => [with_state(fread($file = file_with('short'), 100), $file), feof($file)],
        'file read to exactly its end' => fn() => [fread($file = file_with('short'), 5), feof($file), fread($file, 1), feof($file)],
        'file read by lines' => function () use ($lines) {
            for ($file = file_with($lines), $rows = []; !feof($file);) {
                array_push($rows, fgets($file), fgetcsv($file, escape: ''), fgetc($file));
            }
            return md5(serialize($rows));
        },
        'file that ends with a newline' => fn() => [fgets($file = file_with("a\n")), feof($file), fgets($file), feof($file)],
        'file that grows' => function () {
            $path = stream_get_meta_data($file = file_with('a'))['uri'];
            return [fread($file, 9), fread($file, 9), file_put_contents($path, 'b', FILE_APPEND), fread($file, 9), feof($file)];
        },
        'file with seeks and writes' => function () use ($lines) {
            $file = file_with($lines, 'r+');
            $steps = [fread($file, 3), fwrite($file, 'XY'), fread($file, 3), fseek($file, -4, SEEK_END), fread($file, 9), ftruncate($file, 9)];
            return [$steps, rewind($file), stream_get_contents($file)];
        },
        'file in the wrong direction' => fn() => [fread(file_with('x', 'a'), 1), fwrite(file_with('x'), 'y')],
        'files that cannot be read' => fn() => [file_get_contents('missing'), file_get_contents('stock'), fopen('stock', 'w'), fopen('hosts', 'x')],
        'devices and /proc' => fn() => [
            file_get_contents('/dev/null'), bin2hex(file_get_contents('/dev/zero', length: 3)), file_put_contents('/dev/full', 'x'),
            file_get_contents('/proc/sys/kernel/ostype'), fsync(fopen('/dev/null', 'w')),
        ],
        'file permissions' => fn() => [file_put_contents($path = new_path(), ''), decoct(fileperms($path))],
        'fsync' => fn() => [fwrite($file = file_with('', 'w'), 'x'), fsync($file), fdatasync($file), fsync(fopen('php://memory', 'w')), fsync(popen('true', 'w'))],
        'flock without blocking' => function () {
            arrange('lock ' . STALLED . ' ' . $path = new_path());
            return [flock($file = fopen($path, 'r'), LOCK_EX | LOCK_NB, $would_block), $would_block, flock($file, LOCK_UN)];
        },
        'flock after a wait' => function () {
            arrange('lock ' . BRIEF . ' ' . $path = new_path());
            return [flock(fopen($path, 'r'), LOCK_EX, $would_block), $would_block];
        },
    ];
}

/** Runs $wait with the id and the output of a child that sends us a signal, and later ends. */
function through_signal($wait, $restarts, $async)
{
    pcntl_async_signals($async);
    pcntl_signal(SIGUSR1, fn() => null, $restarts);
    $process = proc_open(shell_sleep(SLOW / 2) . '; kill -USR1 $PPID; ' . shell_sleep(SLOW) . '; echo done', [1 => ['pipe', 'w']], $pipes);
    $result = $wait(proc_get_status($process)['pid'], $pipes[1]);
    stream_get_contents($pipes[1]);
    proc_close($process);
    pcntl_signal_dispatch();
    pcntl_signal(SIGUSR1, SIG_DFL);
    pcntl_async_signals(false);
    return $result;
}

/** The action's warnings and outcome, without what differs from run to run. */
function transcript_of($action)
{
    $lines = [];
    set_error_handler(function ($level, $message) use (&$lines) {
        $lines[] = error_reporting() & $level ? "[$level] $message" : '[silenced]';
    });
    $outcome = outcome($action);
    restore_error_handler();
    $text = is_array($outcome) ? implode(', ', array_map(describe(...), $outcome)) : describe($outcome);
    return preg_replace(['/file-\d+-\d+/', '/\s+/'], ['FILE', ' '], implode(' ', [...$lines, $text]));
}

function all_cases()
{
    return array_map(fn($prepare) => fn() => ($prepare(BRIEF)->run)(), slow_calls()) + edge_cases();
}

/** Runs the named cases in a PHP without the extension, and returns their transcripts. */
function stock_transcripts($names)
{
    $code = 'require $argv[1]; extension_loaded("true_async") and exit; $cases = all_cases(); '
        . 'echo json_encode(array_map(fn($name) => transcript_of($cases[$name]), array_slice($argv, 2)));';
    $command = ['env', 'PHP_INI_SCAN_DIR=stock', ...PHP_COMMAND, '-r', $code, __FILE__, ...$names];
    $process = proc_open($command, [1 => ['pipe', 'w']], $pipes);
    $output = stream_get_contents($pipes[1]);
    proc_close($process);
    return array_combine($names, json_decode($output) ?? throw new Error("The other PHP printed: $output"));
}
