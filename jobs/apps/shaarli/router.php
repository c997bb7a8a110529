<?php
// The icon font is an optional package. It is never served, so the layout is the same with and without it.
if (str_contains($_SERVER['REQUEST_URI'], 'forkawesome-webfont')) {
    http_response_code(404);
    exit;
}
// Does the work of Apache's rewrite rule: what is not a file goes to index.php.
if (is_file('.' . parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH))) {
    return false;
}
$_SERVER['SCRIPT_NAME'] = '/index.php';
require getcwd() . '/index.php';
