<?php

function serve_echo($client)
{
    while (($line = @fgets($client)) !== false) {
        @fwrite($client, $line);
    }
}

/** With keep-alive. Answers with the request's body or, without one, its path. */
function serve_http($client)
{
    while ($head = @stream_get_line($client, 65536, "\r\n\r\n")) {
        $length = preg_match('/^Content-Length: (\d+)/mi', $head, $match) ? (int) $match[1] : 0;
        $body = $length ? stream_get_contents($client, $length) : substr(explode(' ', $head)[1], 1);
        @fwrite($client, "HTTP/1.1 200 OK\r\nContent-Length: " . strlen($body) . "\r\n\r\n$body");
    }
}

/** Every file holds its own name, but for the last one stored. "pause200ms" in a name delays the data. */
function serve_ftp($client)
{
    $say = fn($reply) => @fwrite($client, "$reply\r\n");
    $files = [];
    $say('220 Ready');
    while (($line = @fgets($client)) !== false) {
        [$command, $argument] = explode(' ', rtrim($line), 2) + [1 => ''];
        if ($command === 'PASV') {
            $port = port_of($listener = listen_on(0));
            $openData = fn() => @stream_socket_accept($listener, 10);
            $say('227 Entering Passive Mode (127,0,0,1,' . ($port >> 8) . ',' . ($port & 255) . ')');
        } elseif ($command === 'PORT') {
            [, , , , $high, $low] = explode(',', $argument);
            $openData = fn() => @stream_socket_client('tcp://127.0.0.1:' . ($high * 256 + $low));
            $say('200 OK');
        } elseif ($command === 'RETR' || $command === 'STOR') {
            $say('150 Opening');
            usleep(preg_match('/pause(\d+)ms/', $argument, $match) ? $match[1] * 1000 : 0);
            if (!$data = $openData()) {
                return;
            }
            if ($command === 'RETR') {
                @fwrite($data, $files[$argument] ?? $argument);
            } else {
                $files = [$argument => stream_get_contents($data)];
            }
            fclose($data);
            $say("226 $argument");
        } else {
            $say(match ($command) {
                'USER' => '230 Welcome',
                'TYPE' => '200 OK',
                'MKD' => "257 \"$argument\"",
                'QUIT' => '221 Bye',
                default => '502 Not implemented',
            });
        }
    }
}
