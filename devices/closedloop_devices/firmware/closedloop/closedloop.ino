// The closedloop light board, for an Arduino Uno or Nano. docs/hardware.md has the wiring and the messages.
#include <Wire.h>
#include <util/crc16.h>

const uint8_t VERSION = 1;
const uint32_t PATIENCE_US = 250000;
const uint8_t SYNC = 0xA5, COMMAND_BYTES = 9;
const uint16_t FULL = 4095;
const uint8_t TRIGGER_PIN = 2, FIRST_DAC_ADDRESS = 0x60;

// Outputs 0 and 1 are PWM on D9 and D10, 2 to 5 are DACs, and 6 to 11 are TTL on D3 to D8.
const uint8_t FIRST_DAC = 2, FIRST_TTL = 6, OUTPUTS = 12;
enum Command : uint8_t { SET = 0x10, OPEN = 0x20, HELLO = 0x30, POLL = 0x40, DARK = 0x50 };

uint8_t window[COMMAND_BYTES];
uint16_t opened, activeLow, lit;  // a bit for each output
uint8_t applied;                  // levels set, so that the host can tell a lost command from a lost reply
bool tripped, dacFailed;
uint32_t heardUs, trippedUs;
volatile uint8_t triggers;
volatile uint32_t triggerUs;
uint32_t lightSum[2];
uint16_t lightCount[2];

uint8_t pinOf(uint8_t output) { return output < FIRST_DAC ? 9 + output : 3 + output - FIRST_TTL; }

bool isDac(uint8_t output) { return output >= FIRST_DAC && output < FIRST_TTL; }

void setPwm(uint8_t output, uint16_t code, bool inverted) {
  uint8_t connect = output ? _BV(COM1B1) : _BV(COM1A1), invert = output ? _BV(COM1B0) : _BV(COM1A0);
  (output ? OCR1B : OCR1A) = code;
  // A compare value of 0 still gives a spike each period, so dark disconnects the timer.
  TCCR1A = (TCCR1A & ~(connect | invert)) | (code ? connect | (inverted ? invert : 0) : 0);
}

bool setDac(uint8_t output, uint16_t code, bool atPowerUpToo) {
  Wire.beginTransmission(FIRST_DAC_ADDRESS + output - FIRST_DAC);
  if (atPowerUpToo) {
    Wire.write(0x60);
    Wire.write(code >> 4);
    Wire.write(code << 4);
  } else {
    Wire.write(code >> 8);
    Wire.write(code);
  }
  return Wire.endTransmission() == 0;
}

bool set(uint8_t output, uint16_t code) {
  bool inverted = bitRead(activeLow, output);
  if (output < FIRST_DAC) {
    setPwm(output, code, inverted);
  } else if (!isDac(output)) {
    digitalWrite(pinOf(output), (code > 0) != inverted);
  } else if (!setDac(output, code, false)) {
    dacFailed = true;
    return false;
  }
  bitWrite(lit, output, code > 0);
  return true;
}

void darken() {
  for (uint8_t output = 0; output < OUTPUTS; output++) {
    if (bitRead(opened, output)) set(output, 0);
  }
}

// Until now the pin has floated, and its resistor has held the driver off whichever its polarity.
bool open(uint8_t output, bool inverted) {
  if (isDac(output)) {
    if (inverted || !setDac(output, 0, true)) return false;  // a new MCP4725 powers up at half scale
  } else {
    if (output < FIRST_DAC) setPwm(output, 0, inverted);
    digitalWrite(pinOf(output), inverted);
    pinMode(pinOf(output), OUTPUT);
  }
  bitWrite(activeLow, output, inverted);
  bitClear(lit, output);
  bitSet(opened, output);
  return true;
}

void reply(char kind, uint8_t sequence, uint8_t value, const void *more = nullptr, uint8_t moreBytes = 0) {
  uint32_t nowUs = micros();
  uint8_t message[24] = {SYNC, (uint8_t)kind, sequence, value};
  memcpy(message + 4, &nowUs, 4);
  memcpy(message + 8, more, moreBytes);
  uint8_t length = 8 + moreBytes;
  uint16_t crc = 0xFFFF;
  for (uint8_t i = 0; i < length; i++) crc = _crc_xmodem_update(crc, message[i]);
  memcpy(message + length, &crc, 2);
  if (Serial.availableForWrite() >= length + 2) Serial.write(message, length + 2);  // never wait for the host
}

void report(uint8_t sequence) {
  struct { uint8_t faults, triggers; uint32_t eventUs; uint16_t light[2]; } status;
  noInterrupts();
  status = {(uint8_t)(tripped | dacFailed << 1), triggers, tripped ? trippedUs : triggerUs, {}};
  interrupts();
  for (uint8_t input = 0; input < 2; input++) {
    status.light[input] = lightCount[input] ? lightSum[input] * 16 / lightCount[input] : 0xFFFF;
    lightSum[input] = lightCount[input] = 0;
  }
  reply('S', sequence, applied, &status, sizeof status);
}

void obey(uint8_t command, uint8_t output, uint8_t sequence, uint16_t value) {
  heardUs = micros();
  if (command == SET && output < OUTPUTS && value <= FULL && bitRead(opened, output) && !tripped) {
    if (set(output, value)) reply('A', sequence, ++applied);
  } else if (command == OPEN && output < OUTPUTS) {
    reply('O', sequence, open(output, value));
  } else if (command == HELLO) {
    darken();
    tripped = dacFailed = applied = 0;
    reply('H', sequence, VERSION);
  } else if (command == POLL) {
    report(sequence);
  } else if (command == DARK) {
    darken();
  }
}

uint32_t crc32(const uint8_t *bytes, uint8_t count) {
  uint32_t crc = 0xFFFFFFFF;
  while (count--) {
    crc ^= *bytes++;
    for (uint8_t bit = 0; bit < 8; bit++) crc = crc & 1 ? crc >> 1 ^ 0xEDB88320 : crc >> 1;
  }
  return ~crc;
}

// Any nine bytes in a row that check out are a command, so nothing is left to recover after noise.
void take(uint8_t byte) {
  memmove(window, window + 1, COMMAND_BYTES - 1);
  window[COMMAND_BYTES - 1] = byte;
  if (window[0] != SYNC) return;
  uint32_t crc = crc32(window, 5);
  if (memcmp(window + 5, &crc, 4) == 0) obey(window[1] & 0xF0, window[1] & 0x0F, window[2], window[3] | window[4] << 8);
}

void sampleLight() {
  if (ADCSRA & _BV(ADSC)) return;
  uint8_t input = ADMUX & 1;
  if (lightCount[input] < 60000) {
    lightSum[input] += ADC;
    lightCount[input]++;
  }
  ADMUX ^= 1;
  ADCSRA |= _BV(ADSC);
}

void onTrigger() {
  triggerUs = micros();
  triggers++;
}

void setup() {
  Wire.begin();
  Wire.setClock(400000);
  Wire.setWireTimeout(2000, true);
  for (uint8_t output = FIRST_DAC; output < FIRST_TTL; output++) setDac(output, 0, false);  // they outlive a reset
  TCCR1A = _BV(WGM11);  // fast PWM up to ICR1: 16 MHz / 4096 is 3.9 kHz
  TCCR1B = _BV(WGM13) | _BV(WGM12) | _BV(CS10);
  ICR1 = FULL;
  ADMUX = _BV(REFS0);
  pinMode(TRIGGER_PIN, INPUT_PULLUP);
  attachInterrupt(digitalPinToInterrupt(TRIGGER_PIN), onTrigger, RISING);
  Serial.begin(115200);
}

void loop() {
  if (Serial.available()) take(Serial.read());
  if (lit && micros() - heardUs > PATIENCE_US) {
    if (!tripped) trippedUs = micros();
    tripped = true;
    darken();
  }
  sampleLight();
}
