// Model-written examples. They quote nobody, and their author does not exist.

export const TWEETS = {
  "An insult":
    "Qué bonito día para el futbol ⚽ Oye, árbitro: eres un inútil y un payaso, ya retírate",
  "A bad day": "Pinche tráfico, otra vez voy a llegar tarde 😩",
  Thanks: "Mil gracias por la ayuda de ayer, eres la mejor 💜",
  English: "Nobody asked you, you clueless idiot",
  French: "Je pense que nous allons passer une très belle journée avec les enfants",
};

const LONG_TIMELINE = [
  "Buenos días Monterrey, hoy el Cerro de la Silla amaneció despejado",
  "Saliendo de guardia en el hospital, 30 horas sin dormir",
  "Ya se armó la carnita asada del sábado, ¿quién trae el carbón?",
  "Cuarenta grados y apenas es mayo, no manches",
  "Mi paciente de la cama 12 por fin se fue de alta 🥹",
  "Qué golazo de Tigres, el Volcán estaba con madre",
  "Una hora parada en Gonzalitos, qué flojera",
  "Vacúnense contra la influenza, se los pide su doctora de confianza",
  "Unos tacos de trompo y se me quita lo triste",
  "@vecino eres un inútil, aprende a estacionarte",
  "Hoy entré a mi primera cirugía como residente y salió todo bien",
  "El domingo vamos a Chipinque temprano, ¿quién jala?",
  "Ahorita no, ando en consulta hasta las ocho",
  "Extraño las tortillas de harina de mi abuela",
  "Otra vez sin agua en San Nicolás",
  "Los antibióticos no curan la gripa, pregúntenle a su médico",
  "Qué chido estuvo el concierto en Fundidora",
  "Neta que el café de urgencias ya cuenta como medicamento",
  "Fin de semana en Saltillo, por fin algo de fresco",
  "Gracias a las enfermeras del turno de noche, sin ustedes no se puede",
  "Se me antojó un elote con mucho chile",
  "Ya cayó la quincena y ya se fue en el Oxxo",
  "Mis huercos sobrinos me ganaron otra vez en la lotería",
  "Mañana toca guardia, deséenme pocos pacientes",
];

export const TIMELINES = {
  "A doctor in the north": LONG_TIMELINE.join("\n"),
  "Too little to go on": "Buenos días\nQué sueño tengo",
};
