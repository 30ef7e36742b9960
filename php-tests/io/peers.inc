<?php

// The other end of every call, in a PHP without the extension: one process for each connection or DNS question.

require __DIR__ . '/protocol.inc';

function accept_tls($client, $mode = 'server')
{
    $options = $mode === 'mutual'
        ? ['local_cert' => 'server.pem', 'verify_peer' => true, 'verify_peer_name' => false, 'cafile' => 'client.crt']
        : ['local_cert' => "$mode.pem", 'verify_peer' => false];
    foreach ($options as $name => $value) {
        stream_context_set_option($client, 'ssl', $name, $value);
    }
    stream_socket_enable_crypto($client, true, STREAM_CRYPTO_METHOD_TLS_SERVER) or exit;
}

/** A command is a line: a verb, how long to wait first, and an argument. */
function serve($client)
{
    while (($line = fgets($client)) !== false) {
        [$verb, $ms, $argument] = explode(' ', rtrim($line), 3) + ['', 0, ''];
        if ($verb === 'GET') {
            [, $ms, $argument] = explode('/', $ms);
            while (trim(fgets($client)) !== '');
        } elseif ($verb === 'lock') {
            flock($locked = fopen($argument, 'c'), LOCK_EX);
        } elseif ($verb === 'feed-open') {
            $fifo = fopen($argument, 'r+');
        }
        if (in_array($verb, ['starttls', 'lock', 'feed', 'feed-open', 'drain'])) {
            fwrite($client, "begun\n");
        }
        usleep($ms * 1000);
        match ($verb) {
            'say' => fwrite($client, stripcslashes($argument)),
            'echo' => stream_copy_to_stream($client, $client),
            'count' => fwrite($client, strlen(stream_get_contents($client, (int) $argument)) . "\n"),
            'starttls' => $argument === 'plaintext' ? fwrite($client, "this is not TLS\n") : accept_tls($client, $argument),
            'close' => exit,
            'vanish' => posix_kill(getmypid(), SIGKILL),
            'half-close' => stream_socket_shutdown($client, STREAM_SHUT_WR),
            'GET' => fwrite($client, "HTTP/1.0 $argument Status\r\nX-Peer: yes\r\n\r\ndone") and exit,
            'lock' => fclose($locked),
            'feed' => file_put_contents($argument, "done\n"),
            'feed-open' => fwrite($fifo, "done\n"),
            'drain' => file_get_contents($argument),
        };
    }
}

/** dnsmasq has the answers; we add the delay. */
function relay($socket, $question, $asker)
{
    if (preg_match('/wait(\d+)\x04test/', $question, $match)) {
        usleep($match[1] * 1000);
    } elseif (preg_match('/\x01(\d)\x019\x019\x03127/', $question, $match)) {
        usleep(DELAYS[$match[1] - 1] * 1000);
    }
    fwrite($dnsmasq = stream_socket_client('udp://127.0.0.1:5353'), $question);
    stream_socket_sendto($socket, fread($dnsmasq, 4096), 0, $asker);
}

$records = ['--cname=alias.test,wait0.test', '--srv-host=_x._tcp.test,wait0.test,80,1,2', '--host-record=six.test,::1'];
foreach (DELAYS as $ms) {
    $name = slow_name($ms);
    array_push($records, "--host-record=$name," . slow_address($ms), "--mx-host=$name,mail.test,5", "--txt-record=$name,done");
}
$dnsmasq = proc_open([
    'dnsmasq', '--no-daemon', '--conf-file=/dev/null', '--no-resolv', '--no-hosts', '--port=5353', '--local=/test/',
    '--local=/in-addr.arpa/', '--local=//', ...$records,
], [2 => ['pipe', 'w']], $log);
str_contains($first = (string) fgets($log[2]), 'started') or throw new Error("dnsmasq did not start: $first");

$sockets = ['dns' => stream_socket_server('udp://127.0.0.1:53', flags: STREAM_SERVER_BIND)];
foreach (['plain' => null] + DELAYS as $key => $ms) {
    $context = stream_context_create(['socket' => ['backlog' => 128, 'tcp_nodelay' => true]]);
    $sockets[$key] = stream_socket_server('tcp://0.0.0.0:' . ($ms === null ? PLAIN_PORT : tls_port($ms)), context: $context);
}
pcntl_signal(SIGCHLD, SIG_IGN);
error_reporting(E_ERROR);
echo "ready\n";

for ($none = null; $ready = $sockets;) {
    stream_select($ready, $none, $none, null);
    foreach ($ready as $key => $socket) {
        $input = $key === 'dns' ? stream_socket_recvfrom($socket, 4096, 0, $asker) : stream_socket_accept($socket);
        if (pcntl_fork() === 0) {
            if (is_int($key)) {
                usleep(DELAYS[$key] * 1000);
                accept_tls($input);
            }
            $key === 'dns' ? relay($socket, $input, $asker) : serve($input);
            // PHP's own shutdown would take much of the processor.
            $input = null;
            posix_kill(getmypid(), SIGKILL);
        }
        $input = null;
    }
}
