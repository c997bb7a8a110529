<?php
// For PHP's built-in server: pictures and fonts are served as files, and all else by Icinga Web.
if (preg_match('~^/(img|font)/~', $_SERVER['REQUEST_URI'])) {
    return false;
}
$_SERVER['SCRIPT_FILENAME'] = $_SERVER['DOCUMENT_ROOT'] . '/index.php';
require $_SERVER['SCRIPT_FILENAME'];
