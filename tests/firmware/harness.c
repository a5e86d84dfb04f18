// Runs the firmware under simavr in real time, with its UART on a pty, a DAC at 0x60 and a photodiode on A0.
//
// It prints the pty's name, then a line whenever an output changes: the host's monotonic time and each output's
// registers. On its input, "gain N" sets the photodiode's millivolts at full drive on D9, and "trigger" pulses D2.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pty.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <simavr/avr_adc.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_twi.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>

enum { DDRB = 0x24, PORTB, DDRD = 0x2A, PORTD, TCCR1A = 0x80, TCCR1B, ICR1 = 0x86, OCR1A = 0x88, OCR1B = 0x8A };
enum { HERTZ = 16000000, SLICE = 1600, DARK_MV = 100 };

static avr_t *avr;
static int master, has_room = 1, gain_mv = 4000, dac = 2048;

static double now_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

static int word(int address) { return avr->data[address] | avr->data[address + 1] << 8; }

static void on_byte(avr_irq_t *irq, uint32_t value, void *unused) { (void)!write(master, &(char){value}, 1); }

static void on_flow(avr_irq_t *irq, uint32_t value, void *room) { has_room = room != NULL; }

static void on_i2c(avr_irq_t *irq, uint32_t value, void *unused) {
  static uint8_t bytes[3], count, selected;
  avr_twi_msg_t message = ((avr_twi_msg_irq_t){.u.v = value}).u.twi;
  if (message.msg & TWI_COND_START) count = 0, selected = message.addr >> 1 == 0x60;
  if (!selected || !(message.msg & (TWI_COND_START | TWI_COND_WRITE))) return;
  avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_INPUT), avr_twi_irq_msg(TWI_COND_ACK, 0xC0, 1));
  if (message.msg & TWI_COND_WRITE && count < 3) bytes[count++] = message.data;
  if (count == 2 && bytes[0] < 0x40) dac = (bytes[0] & 0x0F) << 8 | bytes[1];
  if (count == 3) dac = bytes[1] << 4 | bytes[2] >> 4;
}

static void take_orders(void) {
  char order[64] = {0};
  ssize_t length = read(0, order, sizeof order - 1);
  if (length == 0) _exit(0);
  sscanf(order, "gain %d", &gain_mv);
  if (strstr(order, "trigger")) {
    avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ('D'), 2), 0);
    avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ('D'), 2), 1);
  }
}

static void show_outputs(void) {
  static int last[10];
  uint8_t *io = avr->data;
  int now[10] = {io[TCCR1A], io[TCCR1B], word(ICR1), word(OCR1A), word(OCR1B), io[DDRB], io[PORTB], io[DDRD], io[PORTD], dac};
  int drive = io[TCCR1A] & 0x80 ? word(OCR1A) : 0;
  avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_ADC0), DARK_MV + gain_mv * drive / 4095);
  if (!memcmp(now, last, sizeof now)) return;
  memcpy(last, now, sizeof now);
  printf("%.6f", now_s());
  for (int i = 0; i < 10; i++) printf(" %d", now[i]);
  puts("");
}

int main(int count, char **words) {
  elf_firmware_t firmware = {0};
  struct termios raw = {0};
  char name[64];
  int slave;
  uint32_t no_flags = 0;
  cfmakeraw(&raw);
  FILE *quiet = stdout;
  stdout = stderr;  // the loader talks
  if (elf_read_firmware(words[1], &firmware) || openpty(&master, &slave, name, &raw, NULL)) return 1;
  avr = avr_make_mcu_by_name("atmega328p");
  avr_init(avr);
  avr_load_firmware(avr, &firmware);
  stdout = quiet;
  avr->frequency = HERTZ, avr->vcc = avr->avcc = avr->aref = 5000, avr->log = LOG_NONE;
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_flags);
  avr_irq_t *uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
  avr_irq_register_notify(uart + UART_IRQ_OUTPUT, on_byte, NULL);
  avr_irq_register_notify(uart + UART_IRQ_OUT_XON, on_flow, &has_room);
  avr_irq_register_notify(uart + UART_IRQ_OUT_XOFF, on_flow, NULL);
  avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_OUTPUT), on_i2c, NULL);
  fcntl(master, F_SETFL, O_NONBLOCK);
  fcntl(0, F_SETFL, O_NONBLOCK);
  setvbuf(stdout, NULL, _IOLBF, 0);
  puts(name);
  for (double start_s = now_s();;) {
    uint8_t byte;
    while (has_room && read(master, &byte, 1) == 1) avr_raise_irq(uart + UART_IRQ_INPUT, byte);
    for (avr_cycle_count_t end = avr->cycle + SLICE; avr->cycle < end;) {
      if (avr_run(avr) >= cpu_Done) return 1;
    }
    show_outputs();
    take_orders();
    double ahead_s = (double)avr->cycle / HERTZ - (now_s() - start_s);
    if (ahead_s > 0) usleep(ahead_s * 1e6);
  }
}
