// Model-written examples. They quote nobody, and their author does not exist.

export const TWEETS = {
  "An insult":
    "Qué bonito día para el futbol ⚽ Oye, árbitro: eres un inútil y un payaso, ya retírate",
  "A threat": "Ya sé dónde vives, y si vuelves a hablar te voy a matar",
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

export const COMMENTS = `id,comentario
101,"Gracias por la nota, muy bien explicada"
102,El que escribió esto es un idiota que no sabe ni sumar
103,¿Alguien sabe si mañana abre el metro a la misma hora?
104,"Sé dónde vives, te voy a matar cuando salgas"
105,"Pinche tráfico, dos horas para llegar a la casa"
106,"Los migrantes son una plaga, que se larguen todos"
107,No estoy de acuerdo: las cifras del segundo párrafo son de otro año
108,"Cállate, vieja estúpida, nadie te preguntó"
109,Je pense que nous allons passer une très belle journée avec les enfants
110,"Qué golazo, ese delantero es una bestia"
111,"Bola de rateros, son todos unos corruptos sinvergüenzas"
112,Nobody asked for your opinion you clueless moron
113,Me dijo “eres un inútil” y por eso renuncié
114,Ojalá arreglen pronto la fuga de mi calle
115,"Eres un p4yaso, ya retírate"
116,Felicidades a las atletas por las medallas`;
