"""Snakemake's `--logger auricle`, which it finds by this package's name."""

from logging import LogRecord

from snakemake_interface_logger_plugins.base import LogHandlerBase


class LogHandler(LogHandlerBase):
    """Hands Snakemake's messages to the display of `auricle run`."""

    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        # Snakemake imports every plug-in at each start, so auricle loads only if this one is used.
        from auricle.runtime.display import Display

        self._display = Display.open(is_dry=self.common_settings.dryrun)

    def emit(self, record: LogRecord) -> None:
        self._display.hear(record, self.format(record))

    def close(self) -> None:
        self._display.close()
        super().close()
